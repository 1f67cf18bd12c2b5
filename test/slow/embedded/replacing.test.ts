import { execFileSync, spawn } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { identityOf } from '../../../dist/host/process/table.js';
import { pidsOf, slowWorker } from '../../cli/background.ts';
import { CONFIG, embeddedProject, holdTask } from '../../cli/project.ts';
import { plainFolder } from '../../sandbox/support.ts';
import { scratch, writeFiles } from '../../support/repository.ts';
import { callerAt } from '../../support/site.ts';

test('a tool that came onto PATH after the worker started is there for the next task', async () => {
  const { cli, cliAt, cwd } = embeddedProject(`${CONFIG}checks: [newtool]\n`);
  await cli('up');
  const bin = scratch();
  writeFileSync(join(bin, 'newtool'), '#!/bin/sh\n', { mode: 0o755 });
  expect((await cliAt(cwd, { PATH: `${bin}:${process.env.PATH}` })('run', 'Easy')).code).toBe(0);
});

test("a service's token that has been replaced opens the page no more, and one that is taken out", async () => {
  const { cliAt, cwd } = embeddedProject(`${CONFIG}web: { tokens: { tickets: "\${TICKETS_TOKEN}" } }\n`);
  const tokens = ['old', 'new'].map((word) => `${word}-0123456789abcdef`);
  const up = async (TICKETS_TOKEN) => (await cliAt(cwd, { TICKETS_TOKEN })('up', '--json')).json();
  const { origin } = new URL((await up(tokens[0])).webUrl);
  const statuses = () => Promise.all(tokens.map(async (token) => (await callerAt(origin, token)('/api/me')).status));
  expect(await statuses()).toEqual([200, 401]);
  await up(tokens[1]);
  expect(await statuses()).toEqual([401, 200]);
  writeFiles(cwd, { 'lastword.yaml': CONFIG });
  await expect.poll(statuses).toEqual([401, 401]);
});

test("a key that a variable names from the command's folder is hidden by the background worker", async () => {
  const keys = plainFolder();
  writeFiles(keys, { 'cloud.json': '{}', notes: 'ORDINARY' });
  const { cliAt, cwd } = embeddedProject(
    `${CONFIG}checks: ["cd ${keys} && cat notes && ! cat cloud.json"]\nsandbox: { read: [${keys}] }\n`,
  );
  symlinkSync(keys, join(cwd, 'keys'));
  const variables = { GOOGLE_APPLICATION_CREDENTIALS: 'keys/cloud.json' };
  expect((await cliAt(cwd, variables)('run', 'Easy')).code).toBe(0);
});

test('the old worker finishes its agent while the new one takes new steps, and the server stays up', async () => {
  const agent = slowWorker();
  const project = embeddedProject(agent.config);
  const { cli, cliAt, cwd } = project;
  await cliAt(cwd, { FLAVOUR: 'old' })('run', 'Slow', '--id', 'slow', '--detach');
  await agent.began();
  const [server, [oldWorker]] = [pidsOf(project, 'temporal'), pidsOf(project, 'worker')];

  expect((await cliAt(cwd, { FLAVOUR: 'new' })('run', 'Quick', '--id', 'quick')).code).toBe(0);
  agent.letGo();
  expect((await cli('watch', 'slow')).code).toBe(0);
  expect(agent.runs()).toEqual(['slow old', 'quick new']);
  await expect.poll(() => pidsOf(project, 'worker')).not.toContain(oldWorker);
  expect(pidsOf(project, 'temporal')).toEqual(server);
});

test('`down` stops a worker that is still finishing its steps', async () => {
  const agent = slowWorker();
  const project = embeddedProject(agent.config);
  await project.cli('run', 'Slow', '--detach');
  await agent.began();
  await project.cliAt(project.cwd, { FLAVOUR: 'new' })('up');
  expect(pidsOf(project, 'worker')).toHaveLength(2);
  await project.cli('down');
  expect(pidsOf(project, 'worker')).toEqual([]);
});

test('a decision replaces the worker; looking with fewer variables, or working from another terminal, does not', async () => {
  const project = embeddedProject();
  const { cli, cliAt, cwd } = project;
  const rich = { MODEL_KEY: 'sk-not-to-be-stored' };
  await holdTask(cliAt(cwd, rich));
  const workers = pidsOf(project, 'worker');

  for (const args of [['show', 'hard'], ['inbox'], ['list'], ['watch', 'hard']]) await cli(...args);
  const terminal = { PWD: '/', SHLVL: '7', TERM_SESSION_ID: 'w0t1', TMUX_PANE: '%3', SSH_TTY: '/dev/pts/9', _: 'env' };
  await cliAt(join(cwd, '.git'), { ...rich, ...terminal })('up');
  expect(pidsOf(project, 'worker')).toEqual(workers);

  const { stderr } = await cliAt(cwd, { MODEL_KEY: 'sk-mended' })(
    'request-changes',
    'hard',
    '--hold',
    '1',
    '-m',
    'Again',
  );
  expect(stderr).toContain('Replaced the background worker');
});

test('no value of the environment is stored', async () => {
  const { cliAt, cwd } = embeddedProject();
  const { stateDir } = (await cliAt(cwd, { MODEL_KEY: 'sk-not-to-be-stored' })('up', '--json')).json();
  const files = readdirSync(stateDir, { recursive: true }).map((name) => join(stateDir, name));
  expect(files.filter((file) => statSync(file).isFile() && readFileSync(file).includes('sk-not-to'))).toEqual([]);
});

test('a shell that lacks a variable of the configuration leaves the worker as it is', async () => {
  const project = embeddedProject(CONFIG.replace('command:', 'env: { KEY: "${MODEL_KEY}" }, command:'));
  await holdTask(project.cliAt(project.cwd, { MODEL_KEY: 'sk-something' }));
  const workers = pidsOf(project, 'worker');
  const { code, stderr } = await project.cli('approve', 'hard', '--hold', '1');
  expect([code, stderr]).toEqual([0, expect.stringMatching(/stays as it is.*MODEL_KEY is not set/)]);
  expect(pidsOf(project, 'worker')).toEqual(workers);
});

test('an upgrade in place replaces the worker', async () => {
  const project = embeddedProject();
  const installed = scratch();
  for (const path of ['dist', 'activities/prompts', 'package.json'])
    cpSync(path, join(installed, path), { recursive: true });
  symlinkSync(resolve('node_modules'), join(installed, 'node_modules'));
  const options = { cwd: project.cwd, env: { ...process.env, ...project.env }, stdio: 'pipe' };
  const up = () => execFileSync(process.execPath, [join(installed, 'dist/cli/main.js'), 'up'], options);
  up();
  const [oldWorker] = pidsOf(project, 'worker');

  writeFiles(installed, {
    'package.json': JSON.stringify({ ...JSON.parse(readFileSync('package.json')), version: '9.0.0' }),
  });
  up();
  await expect.poll(() => pidsOf(project, 'worker').map((pid) => pid === oldWorker)).toEqual([false]);
});

test('a background process of 0.1, which has no key, is stopped by the first command', async () => {
  const project = embeddedProject();
  const { stateDir } = (await project.cli('up', '--json')).json();
  await project.cli('down');
  const old = spawn('sleep', ['600']);
  onTestFinished(() => old.kill());
  const ready = { address: '127.0.0.1:1', uiUrl: 'http://127.0.0.1:1', taskQueue: 'lastword' };
  writeFiles(stateDir, { 'embedded.json': JSON.stringify({ identity: identityOf(old.pid), ready }) });
  expect((await project.cli('list')).code).toBe(0);
  expect(old.signalCode).toBe('SIGTERM');
});
