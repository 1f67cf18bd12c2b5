import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openStore } from '../../dist/host/git/store.js';
import { filesOf } from '../../dist/web/api/diff-files.js';
import { makeRepository, scratch, writeFiles } from '../support/repository.ts';

async function filesAfter(before, change) {
  const repo = makeRepository(before);
  change(repo);
  repo.git('add', '--all');
  repo.git('commit', '--quiet', '--message=Change');
  const caller = { signal: new AbortController().signal, report() {} };
  const store = await openStore({ repo: { kind: 'path', location: repo.dir }, stateDir: scratch() }, caller);
  return await filesOf(store, repo.git('rev-parse', 'HEAD~'), repo.git('rev-parse', 'HEAD'));
}

test('every file is there under its own name, whatever its name and its lines look like', async () => {
  const names = ['a b/c b/d.txt', 'b/quote".txt', 'new\nline', 'tab\there', 'größe.txt', ' edge ', 'back\\slash'];
  const lines = ['diff --git a/x b/x', '++ b/x', '-- a/x', '@@ -1 +1 @@', 'one\rdiff --git a/y b/y', 'two\u2028three'];
  const written = Object.fromEntries(
    names.flatMap((name) => [
      [name, `${[name.length, ...lines].join('\n')}\n`],
      [`empty/${name}`, ''],
    ]),
  );
  const files = await filesAfter(undefined, ({ dir }) => writeFiles(dir, written));
  expect(files.map(({ path }) => path).sort()).toEqual(Object.keys(written).sort());
  for (const { path, hunks, added } of files) {
    const shown = hunks.flatMap((hunk) => hunk.lines).map((line) => `${line.slice(1)}\n`);
    expect([shown.join(''), added]).toEqual([written[path], shown.length]);
  }
});

test('renames, deletions, modes, links and binary files are told apart', async () => {
  const files = await filesAfter({ old: 'the same\n', gone: '-- a line\n', script: 'true\n' }, ({ dir, git }) => {
    git('mv', 'old', 'new');
    git('rm', '--quiet', 'gone');
    chmodSync(join(dir, 'script'), 0o755);
    symlinkSync('script', join(dir, 'link'));
    writeFiles(dir, { picture: Buffer.from(Array.from({ length: 999 }, (_, index) => index % 256)) });
  });
  expect(files).toMatchObject([
    { path: 'gone', status: 'deleted', removed: 1 },
    { path: 'link', status: 'added', mode: '120000' },
    { path: 'new', status: 'renamed', oldPath: 'old' },
    { path: 'picture', hunks: [{ lines: [expect.stringContaining('binary file')] }] },
    { path: 'script', status: 'changed', mode: '100644 → 100755' },
  ]);
});

test('a file that is too large to send is named and counted, and crowds out no other', async () => {
  const files = await filesAfter(undefined, ({ dir }) =>
    writeFiles(dir, { huge: `${'x'.repeat(999)}\n`.repeat(9000), small: 'one\n' }),
  );
  expect(files).toMatchObject([
    { path: 'huge', added: 9000, hunks: null },
    { path: 'small', hunks: [{ lines: ['+one'] }] },
  ]);
});
