import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { baseFacts } from '../../dist/activities/workspace/base-facts.js';
import { approves, writes } from '../support/agents.ts';
import { makeRepository } from '../support/repository.ts';
import { storeOf } from '../support/store.ts';
import { world } from '../support/world.ts';
import { sectionOf } from './support.ts';

async function factsOf(files, links = {}) {
  const repo = makeRepository(files);
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(repo.dir, path));
  repo.git('add', '.');
  repo.git('commit', '--allow-empty', '--message', 'fix(cart): round once');
  return await baseFacts(await storeOf(repo), repo.git('rev-parse', 'HEAD'));
}

const pathsOf = async (...args) => (await factsOf(...args)).guidance.files.map(({ path }) => path).join(' ');

test.each([
  [
    'imports, each from its own folder',
    { 'CLAUDE.md': '@d/a.md', 'd/a.md': '@b.md', 'd/b.md': 'B' },
    'CLAUDE.md d/a.md d/b.md',
  ],
  [
    'an import in a sentence',
    { 'CLAUDE.md': 'See @a.md, and (@./b\\ c.md#top).', 'a.md': 'A', 'b c.md': 'B' },
    'CLAUDE.md a.md b c.md',
  ],
  ['a BOM and CRLF', { 'CLAUDE.md': '\ufeff@a.md\r\n', 'a.md': 'A' }, 'CLAUDE.md a.md'],
  ['a circle', { 'AGENTS.md': '@CLAUDE.md', 'CLAUDE.md': '@AGENTS.md' }, 'AGENTS.md CLAUDE.md'],
  [
    'code and addresses',
    { 'CLAUDE.md': '`x @a.md` me@a.md\n```\n@a.md\n```\n@b.md', 'a.md': 'A', 'b.md': 'B' },
    'CLAUDE.md b.md',
  ],
  ['an imported picture', { 'CLAUDE.md': '@a.png', 'a.png': Buffer.alloc(99, 1) }, 'CLAUDE.md'],
  ['a page about agents', { 'docs/agents.md': 'A', 'docs/Claude.md': 'B', 'lib/AGENTS.md': 'C' }, 'lib/AGENTS.md'],
  ['other letters at the root', { 'Agents.md': 'A', '.claude/CLAUDE.md': 'B' }, '.claude/CLAUDE.md Agents.md'],
])('guidance with %s', async (_, files, paths) => {
  expect(await pathsOf(files)).toBe(paths);
});

test("a link's imports are relative to the file that it leads to", async () => {
  const files = { 'ai/rules.md': '@more.md', 'ai/more.md': 'More' };
  expect(await pathsOf(files, { 'AGENTS.md': 'ai/rules.md', 'CLAUDE.md': 'AGENTS.md' })).toBe('AGENTS.md ai/more.md');
});

test('what lies outside the repository, or is too large, is named and not read', async () => {
  const files = { 'CLAUDE.md': '@~/mine.md @/notes.md @../up.md @huge.md', 'huge.md': 'word '.repeat(500_000) };
  const { guidance } = await factsOf(files);
  expect([guidance.files.length, guidance.leftOut]).toEqual([1, ['~/mine.md', '/notes.md', '../up.md', 'huge.md']]);
});

test.each([
  [{ '.commitlintrc.yml': 'rules: {}' }, '.commitlintrc.yml'],
  [{ 'commitlint.config.mjs': '' }, 'commitlint.config.mjs'],
  [{ 'package.json': '{"commitlint": {}}' }, 'package.json'],
  [{ 'package.json': '{"keywords": ["commitlint"]}' }, undefined],
])("the base's subjects are known, and commitlint in %j", async (files, commitlint) => {
  expect(await factsOf(files)).toMatchObject({ subjects: ['fix(cart): round once', 'By a person'], commitlint });
});

test("a reviewer gets an import's text, and the base's version of a long file where it can open it", async () => {
  const long = 'A rule of the house.\n'.repeat(4000);
  let opened;
  const critic = ({ prompt, cwd }) => {
    const [, file] = /^AGENTS\.md does not fit.* in the file (.*)$/m.exec(prompt);
    opened = file.startsWith(cwd) && readFileSync(file, 'utf8');
    return approves();
  };
  const files = { 'AGENTS.md': long, 'lib/CLAUDE.md': '@../rules.md\n', 'rules.md': 'IMPORTED\n' };
  const { start, prompts } = await world({ files, agents: { coder: writes({ 'AGENTS.md': 'planted\n' }), critic } });
  await (await start()).result();
  expect(opened === long).toBe(true);
  expect(sectionOf(prompts('reviewer')[0], "The repository's guidance")).toContain(
    'rules.md (imported by lib/CLAUDE.md, for the files in lib/):\n```\nIMPORTED',
  );
});
