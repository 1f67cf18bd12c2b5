import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject, onTestFinished } from 'vitest';
import { startServerOn } from '../../dist/worker/embedded/server.js';
import { MAIN } from '../support/cli.ts';
import { freePort } from '../support/ports.ts';

/** `lastword worker` in a process of its own, once it is ready. */
export async function spawnWorker(config, env, main = MAIN) {
  const child = spawn(process.execPath, [main, 'worker', '--config', config], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  /** Resolves with the exit status. */
  const end = async (signal) => {
    child.kill(signal);
    return (await exited)[0];
  };
  onTestFinished(() => end('SIGKILL'));
  const worker = { pid: child.pid, log: '', end, signal: (name) => child.kill(name) };
  await new Promise((resolve, reject) => {
    child.stderr.setEncoding('utf8').on('data', (text) => {
      worker.log += text;
      if (worker.log.includes('Worker ready')) resolve();
    });
    exited.then(() => reject(new Error(`The worker did not start: ${worker.log}`)));
  });
  return worker;
}

/** A Temporal server with the embedded one's settings, which can be killed and started again on the same database. */
export async function killableServer(dir, flags = '') {
  const [cli, pidFile] = [join(dir, 'temporal'), join(dir, 'temporal.pid')];
  writeFileSync(cli, `#!/bin/sh\necho $$ > '${pidFile}'\nexec '${inject('temporal').cli}' "$@" ${flags}\n`, {
    mode: 0o700,
  });
  const ports = { port: await freePort(), uiPort: await freePort() };
  const stopping = new AbortController();
  const start = () => startServerOn({ cli, database: join(dir, 'temporal.db'), signal: stopping.signal }, ports);
  let server = await start();
  const stop = () => {
    stopping.abort();
    return server.ended;
  };
  onTestFinished(stop);
  return {
    address: server.address,
    stop,
    async killAndRestart() {
      process.kill(Number(readFileSync(pidFile, 'utf8')), 'SIGKILL');
      await server.ended;
      server = await start();
    },
  };
}

/** The command lines of the live processes that name `dir`. */
export function processesNaming(dir) {
  const lines = execFileSync('ps', ['-axww', '-o', 'args='], { encoding: 'utf8', maxBuffer: 2 ** 28 }).split('\n');
  return lines.filter((line) => line.includes(dir));
}
