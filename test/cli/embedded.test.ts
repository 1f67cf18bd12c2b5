import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, renameSync } from 'node:fs';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { create } from 'tar';
import { expect, inject, onTestFinished, test } from 'vitest';
import { fromArchive } from '../../dist/host/fetch-program.js';
import { runCli } from '../support/cli.ts';
import { scratch, writeFiles } from '../support/repository.ts';
import { embeddedProject } from './project.ts';

const processesIn = (dir) =>
  execFileSync('ps', ['-axww', '-o', 'pid=,command='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(dir))
    .map((line) => ({ pid: Number.parseInt(line, 10), isServer: line.includes('start-dev') }));

async function listen(port, handler) {
  const server = createServer(handler).listen(port, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close());
  return server.address().port;
}

test('commands that race start one server; tasks outlast it, even when its ports are then taken', async () => {
  const { cli, env } = embeddedProject();
  const ups = await Promise.all([1, 2, 3].map(() => cli('up', '--json')));
  const { address, uiUrl } = ups[0].json();
  expect(ups.map((up) => up.json().address)).toEqual([address, address, address]);
  expect(ups.filter(({ stderr }) => stderr.includes('Started Temporal'))).toHaveLength(1);
  expect(processesIn(env.LASTWORD_STATE_DIR)).toHaveLength(2);
  expect(address).toMatch(/^127\.0\.0\.1:/);
  expect(await (await fetch(uiUrl)).text()).toContain('<html');
  const namespace = execFileSync(inject('temporal').cli, [
    'operator',
    'namespace',
    'describe',
    '--address',
    address,
    '-o',
    'json',
  ]);
  expect(Number.parseInt(JSON.parse(namespace).config.workflowExecutionRetentionTtl, 10)).toBeGreaterThan(
    99 * 365 * 24 * 3600,
  );

  expect((await cli('run', 'Easy', '--id', 'easy')).code).toBe(0);
  expect((await cli('run', 'STUBBORN', '--id', 'hard', '--max-review-rounds', '1')).code).toBe(3);
  expect((await cli('down', '--json')).json()).toEqual({ stopped: true });
  expect(processesIn(env.LASTWORD_STATE_DIR)).toEqual([]);

  // If another test's server has the port by now, that serves as well.
  for (const url of [`http://${address}`, uiUrl]) await listen(Number(new URL(url).port)).catch(() => {});
  expect((await cli('show', 'easy', '--json')).json().status).toBe('approved');
  expect((await cli('up', '--json')).json().address).not.toBe(address);
  expect((await cli('approve', 'hard', '--hold', '1')).code).toBe(0);
  expect((await cli('watch', 'hard')).code).toBe(0);
});

test('a server that is killed comes back, and a killed background process takes its server with it', async () => {
  const { cli, env } = embeddedProject();
  const running = () => processesIn(env.LASTWORD_STATE_DIR);
  await cli('run', 'STUBBORN', '--id', 'hard', '--max-review-rounds', '1');

  process.kill(running().find(({ isServer }) => isServer).pid, 'SIGKILL');
  await expect.poll(async () => (await cli('show', 'hard', '--json')).json().status).toBe('waiting');

  process.kill(running().find(({ isServer }) => !isServer).pid, 'SIGKILL');
  await expect.poll(running).toEqual([]);
  expect((await cli('reject', 'hard', '--hold', '1')).code).toBe(0);
});

test('the background process ends by itself once its repository is gone', async () => {
  const { cli, cwd, env } = embeddedProject();
  expect((await cli('up')).code).toBe(0);
  renameSync(cwd, `${cwd}-moved`);
  await expect.poll(() => processesIn(env.LASTWORD_STATE_DIR)).toEqual([]);
  renameSync(`${cwd}-moved`, cwd);
});

test('a TEMPORAL_CLI_PATH that names nothing is an error, not a download', async () => {
  const { cwd, env } = embeddedProject();
  const { code, stderr } = await runCli(['up'], { cwd, env: { ...env, TEMPORAL_CLI_PATH: '/nonexistent/temporal' } });
  expect([code, stderr]).toEqual([1, 'error: TEMPORAL_CLI_PATH: /nonexistent/temporal is not an executable file\n']);
});

test('a program is taken out of a download only if that has the right checksum', async () => {
  const [source, target] = [scratch(), scratch()];
  writeFiles(source, { temporal: 'the program', LICENSE: 'text' });
  const archive = await buffer(create({ cwd: source, gzip: true }, ['LICENSE', 'temporal']));
  const port = await listen(0, ({ url }, response) =>
    url === '/cli' ? response.end(archive) : response.writeHead(404).end(),
  );
  const get = (path, sha256) =>
    fromArchive({ url: `http://127.0.0.1:${port}${path}`, sha256, file: 'temporal' }, target);

  await expect(get('/gone', '')).rejects.toThrow('HTTP 404');
  await expect(get('/cli', '0'.repeat(64))).rejects.toThrow('SHA-256');
  expect(readdirSync(target)).toEqual([]);
  expect(readFileSync(await get('/cli', createHash('sha256').update(archive).digest('hex')), 'utf8')).toBe(
    'the program',
  );
});

test('the demo climbs every phase to a hold, approves it off a terminal, and leaves nothing running', () => {
  const dir = scratch();
  const env = {
    ...process.env,
    TMPDIR: dir,
    TEMPORAL_CLI_PATH: inject('temporal').cli,
    TEMPORAL_ADDRESS: '127.0.0.1:1',
  };
  const output = execFileSync(process.execPath, ['examples/demo/demo.mjs'], {
    env,
    encoding: 'utf8',
    stdio: 'pipe',
    timeout: 100_000,
  });
  expect(output).toMatch(
    /Temporal UI: http.*first attempt.*standard fix.*deep fix.*rewritten spec.*Hold 1.*sends approve itself.*date-filter: approved/s,
  );
  expect(processesIn(dir)).toEqual([]);
});
