import { execFile, execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../../dist/client/index.js';
import { processesIn } from '../../cli/background.ts';
import { CONFIG, embeddedProject, holdTask, onOwnPorts } from '../../cli/project.ts';
import { spawnWorker } from '../../durability/processes.ts';
import { scratch } from '../../support/repository.ts';

const LINUX = process.platform === 'linux';

/** The ports on which the kernel says that the project's processes listen, in this network namespace. */
function portsOf({ env }) {
  const pids = processesIn(env.LASTWORD_STATE_DIR).map(({ pid }) => pid);
  const ports = execFileSync('ss', ['-Hltunp'], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => pids.some((pid) => line.includes(`pid=${pid},`)))
    .map((line) => Number(/:(\d+) /.exec(line)[1]));
  return [...new Set(ports)].sort((a, b) => a - b);
}

/** Unlike `fetch`, it sends any `Host`. A port that does not speak HTTP/1 gives the status 0, or stays silent until `timeout`. */
function ask(port, path, headers = {}, timeout = 60_000) {
  return new Promise((resolve) => {
    request({ host: '127.0.0.1', port, path, headers, agent: false, timeout }, async (response) =>
      resolve({ status: response.statusCode, body: await text(response) }),
    )
      .on('error', () => resolve({ status: 0 }))
      .on('timeout', function () {
        this.destroy();
      })
      .end();
  });
}

const portOf = (url) => Number(/:(\d+)/.exec(url)[1]);

async function connected(options) {
  // With none, the client would go to whatever has Temporal's usual port.
  expect(options.address).toBeDefined();
  const lastword = await connect({ taskQueue: 'lastword', timeoutMs: 30_000, ...options });
  onTestFinished(lastword.close);
  return lastword;
}

test.runIf(LINUX)(
  'only the gate listens, and it gives nothing without the key, or to another Host or Origin',
  async () => {
    const project = embeddedProject();
    const { address, uiUrl, webUrl, apiKey } = (await project.cli('up', '--json')).json();
    const [port, uiPort] = [portOf(address), portOf(uiUrl)];
    expect(portsOf(project)).toEqual([port, uiPort, portOf(webUrl)].sort((a, b) => a - b));

    for (const wrong of ['', 'another-key'])
      await expect(connect({ address, apiKey: wrong, tls: false })).rejects.toThrow('needs its API key');
    const authorization = `Bearer ${apiKey}`;
    expect((await ask(uiPort, '/api/v1/namespaces', { authorization })).body).toContain('"default"');
    for (const path of ['/', '/api/v1/namespaces']) {
      expect((await ask(port, path, {}, 2000)).status).toBe(0);
      expect((await ask(uiPort, path)).status).toBe(401);
      for (const foreign of [
        { host: 'shop.example' },
        { origin: 'http://shop.example' },
        { origin: 'http://127.0.0.1:1' },
      ])
        expect((await ask(uiPort, path, { ...foreign, authorization })).status).toBe(403);
    }
  },
);

test.runIf(LINUX && process.getuid() === 0)(
  "another user can neither read the key nor decide with Temporal's CLI",
  async () => {
    const { cli } = embeddedProject();
    await holdTask(cli);
    const { address, apiKey, stateDir } = (await cli('up', '--json')).json();
    const asNobody = (...command) => {
      // The program may be in a folder that the other user cannot enter.
      const script = 'exec 3<"$0"; exec setpriv --reuid=65534 --regid=65534 --clear-groups "$@"';
      const options = { cwd: '/', env: { PATH: process.env.PATH } };
      return promisify(execFile)('sh', ['-c', script, inject('temporal').cli, ...command], options);
    };
    const approve = [
      '/proc/self/fd/3',
      'workflow',
      'signal',
      '--address',
      address,
      '--tls=false',
      '--workflow-id',
      'hard',
    ];
    approve.push('--name', 'approve', '--input', '{"by":"me@example.com","hold":1}', '--disable-config-file');

    await expect(asNobody('cat', join(stateDir, 'embedded.json'))).rejects.toThrow('Permission denied');
    await expect(asNobody(...approve)).rejects.toThrow('needs its API key');
    expect((await cli('show', 'hard', '--json')).json().status).toBe('waiting');
    await asNobody(...approve, '--api-key', apiKey);
    await expect.poll(async () => (await cli('show', 'hard', '--json')).json().status).toBe('approved');
  },
);

test.runIf(LINUX)(
  "the key is in one private file, and in no process's arguments or environment, nor any link",
  async () => {
    const { cli, env } = embeddedProject();
    const { stdout } = await cli('run', 'Easy');
    const { apiKey, stateDir } = (await cli('up', '--json')).json();
    const kept = readdirSync(stateDir, { recursive: true }).map((name) => join(stateDir, name));
    const ofProcesses = processesIn(env.LASTWORD_STATE_DIR).flatMap(({ pid }) => [
      `/proc/${pid}/cmdline`,
      `/proc/${pid}/environ`,
    ]);
    const holders = [...kept, ...ofProcesses].filter(
      (file) => statSync(file).isFile() && readFileSync(file).includes(apiKey),
    );
    expect(holders.map((file) => [file, statSync(file).mode & 0o777])).toEqual([
      [join(stateDir, 'embedded.json'), 0o600],
    ]);
    expect(stdout + (await cli('up')).stdout).not.toContain(apiKey);
  },
);

describe("the same user's", () => {
  test('client finds the key by the address alone, and follows it through a restart', async () => {
    const { cli } = await onOwnPorts(embeddedProject());
    const { address, apiKey } = (await cli('up', '--json')).json();
    vi.stubEnv('TEMPORAL_API_KEY', 'for-another-server');
    onTestFinished(() => vi.unstubAllEnvs());
    const lastword = await connected({ address: address.replace('127.0.0.1', 'localhost') });
    const task = await lastword.start({ request: 'Easy' });
    expect((await task.result()).status).toBe('approved');

    await cli('down');
    const again = (await cli('up', '--json')).json();
    expect(again.apiKey).not.toBe(apiKey);
    await expect.poll(async () => (await task.state()).status).toBe('approved');
  });

  test('client is told when it starts a task on a queue that no worker has', async () => {
    const { address } = (await embeddedProject().cli('up', '--json')).json();
    const lastword = await connected({ address, taskQueue: 'shop' });
    await expect(lastword.start({ request: 'Easy' })).rejects.toThrow(/no worker listens on "shop"/);
  });

  test('own worker, given the address, takes tasks, also after a restart', async () => {
    const { cli, cwd, env } = await onOwnPorts(embeddedProject());
    const { address } = (await cli('up', '--json')).json();
    const config = join(cwd, 'other.yaml');
    writeFileSync(config, `${CONFIG}taskQueue: other\n`);
    await spawnWorker(config, { ...env, TEMPORAL_ADDRESS: address });
    const lastword = await connected({ address, taskQueue: 'other' });
    const run = async () => (await (await lastword.start({ id: `t${Date.now()}`, request: 'Easy' })).result()).status;
    expect(await run()).toBe('approved');
    await cli('down');
    await cli('up');
    await expect.poll(run).toBe('approved');
  });
});

test.runIf(LINUX)(
  'with no namespace, tasks run, a web page gets nothing of them, and doctor says what is open',
  async () => {
    const project = embeddedProject();
    const bin = scratch();
    writeFileSync(join(bin, 'bwrap'), '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1\n', {
      mode: 0o755,
    });
    const cli = project.cliAt(project.cwd, { PATH: `${bin}:${process.env.PATH}` });
    expect((await cli('list')).code).toBe(0);

    const ports = portsOf(project);
    expect(ports.length).toBeGreaterThan(2);
    for (const port of ports) {
      // Node's `fetch` refuses the ports that browsers do.
      const barred = await fetch(`http://127.0.0.1:${port}`, { signal: AbortSignal.timeout(2000) }).then(
        () => false,
        (error) => error.cause?.message === 'bad port',
      );
      const { status } = await ask(port, '/api/v1/namespaces', { host: `shop.example:${port}` }, 2000);
      expect(barred ? 'barred' : status, `port ${port}`).toBeOneOf(['barred', 0, 403]);
    }
    const { checks } = (await cli('doctor', '--json')).json();
    expect(checks).toContainEqual(
      expect.objectContaining({ status: 'warning', found: expect.stringContaining('other users') }),
    );
  },
);
