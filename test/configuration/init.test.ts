import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readConfig } from '../../dist/project/config/read.js';
import { runCli } from '../support/cli.ts';
import { makeRepository, scratch } from '../support/repository.ts';

const manifest = (scripts) => JSON.stringify({ scripts });

test.for([
  [
    'npm',
    { 'package.json': `\ufeff${manifest({ test: 'x', lint: 'x' })}`, 'package-lock.json': '{}' },
    'npm ci',
    ['npm run lint', 'npm run test'],
  ],
  [
    'pnpm',
    { 'package.json': manifest({ test: 'x' }), 'pnpm-lock.yaml': '' },
    'pnpm install --frozen-lockfile',
    ['pnpm run test'],
  ],
  ['untested', { 'package.json': manifest({ test: 'echo "Error: no test specified" && exit 1' }) }, undefined, []],
  ['Go', { 'go.mod': 'module shop\n' }, undefined, ['go test ./...']],
  ['empty', {}, undefined, []],
])('init writes a configuration that fits: %s', async ([, files, setup, checks]) => {
  const { dir } = makeRepository(files);
  expect((await runCli(['init'], { cwd: dir })).code).toBe(0);
  const config = readConfig(join(dir, 'lastword.yaml'));
  expect([config.setup?.run, config.checks.map(({ run }) => run)]).toEqual([setup, checks]);
});

test('init writes at the root, and never twice', async () => {
  const { dir } = makeRepository({ 'src/a': 'a' });
  await runCli(['init'], { cwd: join(dir, 'src') });
  const written = readFileSync(join(dir, 'lastword.yaml'), 'utf8');
  expect(await runCli(['init'], { cwd: dir })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already exists'),
  });
  expect(readFileSync(join(dir, 'lastword.yaml'), 'utf8')).toBe(written);
});

test('init says why it cannot', async () => {
  const plain = scratch();
  mkdirSync(join(plain, '.git'));
  expect((await runCli(['init'], { cwd: plain })).stderr).toContain('is not a git repository');
  const { dir } = makeRepository({ 'package.json': '{' });
  expect((await runCli(['init'], { cwd: dir })).stderr).toContain('error: package.json: ');
});
