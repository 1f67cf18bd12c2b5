import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { findBubblewrap } from '../../dist/host/sandbox/bubblewrap.js';
import { runCli, spawnCli } from '../support/cli.ts';
import { scratch } from '../support/repository.ts';
import { world } from '../support/world.ts';
import { APPROVE, sh } from './support.ts';

test('logs --follow and watch show a running agent; logs then has each prompt and transcript', async () => {
  const go = join(scratch(), 'go');
  const coder = sh(`printf '\\033]0;title\\007\\n'; echo editing; until [ -e ${go} ]; do sleep 0.05; done; touch a`);
  const { start, repo, env, cli } = await world({ config: { agents: { coder, critic: sh(APPROVE) } } });
  const { id } = await start();
  const [logs, watch] = [
    ['logs', id, '--follow'],
    ['watch', id],
  ].map((args) => spawnCli(args, { cwd: repo.dir, env }));
  await expect.poll(() => logs.output.stdout).toContain('\nediting\n');
  await expect.poll(() => watch.output.stdout + watch.output.stderr).toContain('worker coder: editing');
  writeFileSync(go, '');

  const followed = await logs.ended;
  expect([followed.code, (await watch.ended).code]).toEqual([0, 0]);
  expect(followed.stdout.match(/(?<=━━ ).*(?= ━━)/g)).toEqual([
    'run 1, round 0, worker, coder: prompt',
    'run 1, round 0, worker, coder: transcript',
    'run 2, round 0, reviewer, critic: prompt',
    'run 2, round 0, reviewer, critic: transcript',
  ]);
  expect(followed.stdout).not.toContain('\x1b');
  expect((await cli('logs', id, '--run', '2', '--json')).json()).toMatchObject([
    { run: 2, prompt: expect.stringContaining('Add a date filter'), transcript: expect.stringContaining('approved') },
  ]);
  expect(await cli('logs', id, '--run', '99')).toMatchObject({ code: 1, stderr: expect.stringContaining('is run 2') });
  expect(await cli('logs', 'no-such-task')).toMatchObject({ code: 1, stderr: expect.stringContaining('no-such-task') });
});

/** Runs doctor with nothing on its PATH but git, `real` programs and these stand-in scripts. Returns its findings by subject. */
async function doctor(programs, config, real = []) {
  const { repo, env } = await world({ worker: false, config });
  const home = scratch();
  const bin = join(home, 'bin');
  mkdirSync(bin);
  for (const path of [which.sync('git'), ...real]) symlinkSync(path, join(bin, basename(path)));
  for (const [name, script] of Object.entries(programs))
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const { code, json } = await runCli(['doctor', '--json'], { cwd: repo.dir, env: { ...env, PATH: bin, HOME: home } });
  return { code, ...Object.fromEntries(json().checks.map((check) => [check.subject, check])) };
}

const both = { checks: ['true'], policy: { worker: 'claude', stages: [{ name: 'review', reviewers: ['codex'] }] } };
/** Fails on anything that would be an agent run. */
const standIn = (sandbox = 'exit 0') => `case $1 in --version) echo 1.2.3;; sandbox) ${sandbox};; *) exit 1;; esac`;

test.each([
  [{ checks: ['cd api && CI=1 timeout 5m pytest -q 2>&1 | tidy'] }, 'error', /^pytest is not installed.*; tidy is not/],
  [{ setup: 'npm ci', format: ['prettier --write .'] }, 'error', /^prettier is not installed \(/],
  [{ setup: 'echo "a\nb" # it\'s\npnpm install' }, 'error', /^pnpm is not installed/],
  [{ checks: ['./check.sh'] }, 'error', /^.\/check.sh is not installed/],
  [{ setup: 'npm install -g jest', checks: ['jest'] }, 'warning', /unless setup installs it/],
  [{ setup: 'npm ci', checks: ['node_modules/.bin/jest', '. .venv/bin/activate && pytest'] }, 'ok', /none/],
  [{ checks: ['for f in *.js; do npm run "$f" || exit 1; done', 'if command -v x; then x; fi'] }, 'ok', /none/],
])('doctor looks for the programs of %j', async (config, status, found) => {
  expect((await doctor({ npm: '' }, { ...both, ...config })).programs).toMatchObject({
    status,
    found: expect.stringMatching(found),
  });
});

test('doctor names a mistyped path', async () => {
  expect(await doctor({}, { ...both, copy: ['.evn'], sandbox: { read: ['~/.npmcr', '~/bin'] } })).toMatchObject({
    copy: { status: 'error', found: expect.stringMatching(/\/\.evn does not exist$/) },
    'sandbox.read': { status: 'warning', found: expect.stringMatching(/\/\.npmcr does not exist$/) },
  });
});

test('doctor passes a machine that has everything', async () => {
  expect(
    await doctor(
      { claude: standIn(), codex: standIn(), socat: '' },
      both,
      process.platform === 'linux' ? [findBubblewrap()] : [],
    ),
  ).toMatchObject({
    code: 0,
    git: { status: 'ok' },
    repository: { status: 'ok' },
    'agent claude': { status: 'ok', found: '1.2.3' },
    'sandbox of setup and checks': { status: 'ok' },
    'sandbox of claude': { status: 'ok' },
    'sandbox of codex': { status: 'ok' },
  });
});

test.runIf(process.platform === 'linux')('doctor says what is missing, and how to mend it', async () => {
  const codex = standIn('echo "bwrap: No permissions to create a new namespace" >&2; exit 1');
  const agents = { codex: { fallback: 'mine' }, mine: { command: ['./review.sh'] } };
  expect(await doctor({ codex }, { ...both, agents })).toMatchObject({
    code: 1,
    'agent claude': { status: 'error', mend: expect.stringContaining('npm install -g') },
    'agent mine': { status: 'error', mend: expect.stringContaining('agents.mine.command') },
    'sandbox of setup and checks': { status: 'error', mend: expect.stringContaining('Install bubblewrap') },
    'sandbox of codex': { status: 'error', found: expect.stringContaining('No permissions') },
  });
});

test('doctor names a bad key, and still looks at the rest', async () => {
  expect(await doctor({}, { chekcs: [] })).toMatchObject({
    code: 1,
    configuration: { status: 'error', found: expect.stringContaining('chekcs') },
    git: { status: 'ok' },
  });
});
