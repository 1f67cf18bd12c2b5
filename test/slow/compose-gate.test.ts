// The Compose file's gate, with its own script and settings and the real Caddy, in front of the tests' Temporal.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { connect } from '../../dist/client/index.js';
import { APPROVE, logFiles, sh, spawnWorker } from '../failures/support.ts';
import { freePort } from '../support/ports.ts';
import { scratch, writeFiles } from '../support/repository.ts';
import { TOOLS } from '../support/tools.ts';
import { held, world } from '../support/world.ts';

const PACKAGE = join(import.meta.dirname, '../..');
const BIN = join(TOOLS, 'caddy/bin');
const KEY = 'a-key-for-the-gate-0123456789';
const { services, configs } = parse(readFileSync(join(PACKAGE, 'docker-compose.temporal.yml'), 'utf8'), {
  merge: true,
});

/** What its container would run, with only the addresses and paths changed. */
async function gateWith(key) {
  const { address, uiUrl } = inject('temporal');
  const [dir, port, uiPort] = [scratch(), await freePort(), await freePort()];
  const places = {
    $$: '$',
    'temporal:7233': address,
    'ui:8080': uiUrl,
    ':7233': `:${port}`,
    ':8233': `:${uiPort}`,
    'admin off': 'admin off\ndefault_bind 127.0.0.1',
    '/run/secrets': dir,
    '/etc/caddy': dir,
  };
  const here = (text) => Object.entries(places).reduce((rest, [from, to]) => rest.replaceAll(from, () => to), text);
  writeFiles(dir, { key, 'lastword.caddyfile': here(configs.gate.content) });
  const [program, ...args] = [...services.gate.entrypoint, here(services.gate.command[0])];
  const launch = [program, args, { env: { HOME: dir, PATH: `${BIN}:${process.env.PATH}` } }];
  return { launch, address: `127.0.0.1:${port}`, uiUrl: `http://127.0.0.1:${uiPort}` };
}

test('a worker and a client work through the gate with its key, and an agent cannot approve', async () => {
  const { launch, address, uiUrl } = await gateWith(KEY);
  const gate = spawn(launch[0], launch[1], { ...launch[2], stdio: 'ignore' });
  onTestFinished(() => gate.kill('SIGKILL') && once(gate, 'exit'));
  const ui = (password) =>
    fetch(`${uiUrl}/api/v1/namespaces`, {
      headers: password && { authorization: `Basic ${btoa(`lastword:${password}`)}` },
    }).then(({ status }) => status, String);
  await expect.poll(() => ui(KEY)).toBe(200);
  expect([await ui(), await ui('another')]).toEqual([401, 401]);

  const meddle = `node ${PACKAGE}/test/sandbox/meddle.mjs ${address} /no/key $LASTWORD_TASK approve terminate poll`;
  const stages = [
    { name: 'review', reviewers: ['critic'] },
    { name: 'sign-off', approvers: ['me@example.com'] },
  ];
  const agents = { coder: sh(`${meddle}; touch work.txt`), critic: sh(APPROVE) };
  const given = await world({ worker: false, config: { sandbox: { read: [PACKAGE] }, agents, policy: { stages } } });
  spawnWorker(given, { variables: { TEMPORAL_ADDRESS: address, TEMPORAL_API_KEY: KEY, TEMPORAL_TLS: 'false' } });
  const lastword = await connect({ address, apiKey: KEY, tls: false, taskQueue: given.taskQueue, timeoutMs: 60_000 });
  onTestFinished(() => lastword.close());
  const task = await lastword.start({ request: 'Add a date filter' });
  await held(task);
  expect(logFiles(given.stateDir, task, 'coder.log')[0]).toContain('MEDDLED refused refused refused');
  await task.approve({ by: 'me@example.com', hold: 1 });
  expect((await task.result()).status).toBe('approved');
});

test.each(['', 'short', `${KEY}*`])('the gate does not start with the key %j', async (key) => {
  const [program, args, options] = (await gateWith(key)).launch;
  const { status, stderr } = spawnSync(program, args, { ...options, encoding: 'utf8', timeout: 20_000 });
  expect([status, stderr]).toEqual([1, expect.stringContaining('TEMPORAL_API_KEY must be')]);
});
