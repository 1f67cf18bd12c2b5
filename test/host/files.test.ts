import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../support/repository.ts';

test('an ordinary user removes read-only folders, and what a link leads to stays as it is', () => {
  const dir = scratch();
  const script = `
    import { execSync } from 'node:child_process';
    import { removeFolder } from '${new URL('../../dist/host/files.js', import.meta.url)}';
    if (process.getuid() === 0) process.setuid(65534);
    execSync('mkdir -p kept gone/a/b gone/c && touch gone/a/b/f gone/c/f && ln -s ../../kept gone/a/link');
    execSync('chmod 0 gone/c && chmod 555 kept gone/a/b gone/a gone');
    await removeFolder('gone');`;
  execFileSync('chmod', ['777', dir]);
  execFileSync(process.execPath, ['--input-type=module', '-e', script], { cwd: dir });
  expect(readdirSync(dir)).toEqual(['kept']);
  expect(statSync(`${dir}/kept`).mode & 0o777).toBe(0o555);
});
