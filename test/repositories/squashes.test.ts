import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mergedCommit } from '../../dist/activities/workspace/branch/merged.js';
import { squash } from '../support/branches.ts';
import { makeRepository } from '../support/repository.ts';
import { storeOf } from '../support/store.ts';

const BLOCK = 'a\nb\nc\nd\ne\n';
const BEFORE = `first:\n${BLOCK}second:\n${BLOCK}`;
const AFTER = BEFORE.replace('c\n', 'c\n  pay()\n');

/** Makes `change` on a branch, lets `onMain` act, and says whether the change is taken for merged. */
async function isMerged(change, onMain) {
  const repo = makeRepository({ 'shop.py': BEFORE });
  const store = await storeOf(repo);
  const base = await store.resolve('main');
  repo.git('branch', 'task');
  const commit = repo.commitOn('task', change);
  onMain(repo, commit);
  return (await mergedCommit(store, { base, commits: [commit] }, repo.git('rev-parse', 'main'))) === commit;
}

test.for([
  ['text', { 'shop.py': AFTER }],
  ['a binary file', { 'logo.png': Buffer.from([0, 255, 1]) }],
  ['Latin-1 with CRLF and trailing spaces', { 'é x.txt': Buffer.from('caf\xe9  \r\n', 'latin1') }],
  ['an empty file', { '.keep': '' }],
])('a squash of %s is seen, though the base moved before and after it', async ([, change]) => {
  const merged = await isMerged(change, (repo, commit) => {
    repo.git('config', 'apply.whitespace', 'fix');
    repo.commit({ 'shop.py': `import x\n${BEFORE}` });
    squash(repo, commit);
    repo.commit({ 'shop.py': 'rewritten\n' });
  });
  expect(merged).toBe(true);
});

test.for([
  ['other indentation', { 'shop.py': AFTER.replace('  pay', 'pay') }],
  ['a space inside the line', { 'shop.py': AFTER.replace('pay', 'p ay') }],
  ['the same line among the same neighbours, elsewhere', { 'shop.py': BEFORE.replace(/d\ne\n$/, '  pay()\n$&') }],
  ['the same text in another file', { 'other.py': AFTER }],
])('a similar change is no squash: %s', async ([, similar]) => {
  expect(await isMerged({ 'shop.py': AFTER }, (repo) => repo.commit(similar))).toBe(false);
});

test('nor are other bytes, another mode, part of the change, or an empty commit', async () => {
  expect(await isMerged({ x: Buffer.from([0, 1]) }, (repo) => repo.commit({ x: Buffer.from([0, 2]) }))).toBe(false);
  expect(await isMerged({ x: '1', y: '2' }, (repo) => repo.commit({ x: '1' }))).toBe(false);
  expect(await isMerged({ x: '1' }, (repo) => repo.git('commit', '--allow-empty', '-m', 'Empty'))).toBe(false);
  const modeOnly = (repo) => {
    chmodSync(join(repo.dir, 'shop.py'), 0o755);
    repo.git('commit', '-am', 'Mode');
  };
  expect(await isMerged({ 'shop.py': AFTER }, modeOnly)).toBe(false);
});
