import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { scratch, writeFiles } from '../support/repository.ts';

const HOOKS = `
  import { appendFileSync } from 'node:fs';
  export function load(url, context, next) {
    appendFileSync(new URL('loaded', import.meta.url), url + '\\n');
    return next(url, context);
  }`;

test.for([
  ['--help', 'dist/cli/main.js', '--help'],
  ['up', 'dist/cli/commands/embedded.js'],
  ['the guardian', 'dist/host/process/guardian.js', '00000001'],
  ['the spawner', 'dist/host/process/spawner.js'],
])('%s loads no schema and no SDK', ([, script, ...args]) => {
  const dir = scratch();
  writeFiles(dir, {
    'hooks.mjs': HOOKS,
    'register.mjs': `(await import('node:module')).register('./hooks.mjs', import.meta.url);`,
  });
  expect(spawnSync(process.execPath, ['--import', join(dir, 'register.mjs'), script, ...args]).status).toBe(0);
  const loaded = readFileSync(join(dir, 'loaded'), 'utf8').split('\n');
  expect(loaded).toContain(`file://${resolve(script)}`);
  expect(loaded.filter((url) => /\/zod\/|(text|contract)\/index|@temporalio\/(client|worker)/.test(url))).toEqual([]);
});
