import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { connect, TemporalError } from '../../dist/client/index.js';
import { gateway } from '../services/gateway.ts';
import { SHELL_AGENTS } from '../services/shell-agents.ts';
import { runCli, spawnCli } from '../support/cli.ts';
import { freePort } from '../support/ports.ts';
import { makeRepository, scratch } from '../support/repository.ts';

const apiKey = 'key-of-this-test';

function stopAtEnd(child) {
  const closed = once(child, 'close');
  onTestFinished(async () => {
    child.kill();
    await closed;
  });
}

/** A server with none of the embedded one's settings or search attributes, behind TLS and an API key. */
async function outsideTemporal(forbidden) {
  const port = await freePort();
  const flags = `--ip 127.0.0.1 --port ${port} --headless --namespace shop --log-level error --disable-config-env --disable-config-file`;
  const server = spawn(inject('temporal').cli, ['server', 'start-dev', ...flags.split(' ')], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  stopAtEnd(server);
  await once(server.stdout, 'data');
  const env = {
    ...(await gateway(`127.0.0.1:${port}`, { apiKey, forbidden })),
    TEMPORAL_NAMESPACE: 'shop',
    LASTWORD_STATE_DIR: scratch(),
  };
  const repo = makeRepository({ 'lastword.yaml': JSON.stringify({ taskQueue: 'shop', ...SHELL_AGENTS }) });
  return { env, cwd: repo.dir };
}

test('the worker, the command line and the client work on a stock server behind TLS and an API key', async () => {
  const { env, cwd } = await outsideTemporal();
  const metricsPort = await freePort();
  const worker = spawnCli(['worker', '--metrics', String(metricsPort)], { cwd, env });
  stopAtEnd(worker.child);
  await expect.poll(() => worker.output.stderr).toContain('Worker ready');

  const run = await runCli(['run', 'Add a date filter', '--id', 'over-tls', '--json'], { cwd, env });
  expect(run.json()).toMatchObject({ status: 'approved' });

  const metrics = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
  expect(metrics).toMatch(/^temporal_activity_execution_latency_count\{.*activity_type="runAgent".*\} 2$/m);
  expect(metrics).toMatch(/^temporal_worker_task_slots_available\{/m);
  expect(metrics).toMatch(/^temporal_activity_schedule_to_start_latency_count\{/m);

  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(vi.unstubAllEnvs);
  const lastword = await connect({ taskQueue: 'shop' });
  onTestFinished(() => lastword.close());
  await expect
    .poll(async () => (await lastword.list({ status: 'approved' })).tasks)
    .toMatchObject([{ id: 'over-tls' }]);
  vi.stubEnv('TEMPORAL_API_KEY', 'another-key');
  await expect(connect()).rejects.toBeInstanceOf(TemporalError);
  vi.unstubAllEnvs();

  const profile = join(scratch(), 'temporal.toml');
  writeFileSync(
    profile,
    `[profile.work]\naddress = "${env.TEMPORAL_ADDRESS}"\nnamespace = "shop"\napi_key = "${apiKey}"\n` +
      `[profile.work.tls]\nserver_ca_cert_path = "${env.TEMPORAL_TLS_SERVER_CA_CERT_PATH}"\nserver_name = "${env.TEMPORAL_TLS_SERVER_NAME}"\n`,
  );
  const byProfile = {
    TEMPORAL_CONFIG_FILE: profile,
    TEMPORAL_PROFILE: 'work',
    LASTWORD_STATE_DIR: env.LASTWORD_STATE_DIR,
  };
  expect((await runCli(['show', 'over-tls', '--json'], { cwd, env: byProfile })).json().status).toBe('approved');

  worker.child.kill();
  const { code, stdout, stderr } = await worker.ended;
  expect([code, stdout]).toEqual([0, '']);
  for (const line of stderr.trimEnd().split('\n'))
    expect(JSON.parse(line)).toMatchObject({
      time: expect.any(String),
      level: expect.any(String),
      message: expect.any(String),
    });
  expect(stderr).not.toContain(apiKey);
});

test('a worker that cannot start says why', async () => {
  const { env, cwd } = await outsideTemporal(/OperatorService/);
  const cases = [
    [['worker'], {}, 'temporal operator search-attribute create --namespace shop --name LastwordStatus --type Keyword'],
    [['worker'], { TEMPORAL_API_KEY: 'another-key' }, 'wrong API key'],
    [['list'], { TEMPORAL_API_KEY: 'another-key' }, 'wrong API key'],
    [['list'], { TEMPORAL_TLS_SERVER_NAME: 'another.test' }, 'Cannot reach Temporal'],
    [['list', '--status', 'waiting'], {}, 'lastword worker'],
    [['worker'], { TEMPORAL_NAMESPACE: 'nowhere' }, 'nowhere'],
    [['worker', '--metrics', 'many'], {}, '--metrics'],
    [['worker', '--metrics', env.TEMPORAL_ADDRESS], {}, '--metrics'],
  ];
  for (const [args, changes, message] of cases) {
    const { code, stderr } = await runCli(args, { cwd, env: { ...env, ...changes } });
    expect.soft([code, stderr]).toEqual([1, expect.stringContaining(message)]);
  }
});
