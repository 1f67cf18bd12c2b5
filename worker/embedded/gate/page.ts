// The web page is served by a process of its own, which starts with the first visitor and asks for the key itself.
import { createRequire } from 'node:module';
import { connect, type Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { describeExit, runProcess } from '../../../host/process/run.js';
import type { Server as Temporal } from '../server.js';

export function pageGate(
  stateDir: string,
  temporal: () => Temporal | undefined,
): { onVisitor(visitor: Socket): Promise<void>; ended(): Promise<unknown> } {
  let port: Promise<number> | undefined;
  let exit: Promise<unknown> = Promise.resolve();

  const start = ({ address, ended }: Temporal): Promise<number> =>
    new Promise((resolve, reject) => {
      // Temporal has another port when it is started again.
      const outdated = new AbortController();
      ended.finally(() => outdated.abort()).catch(() => {});
      exit = runProcess({
        command: [process.execPath, createRequire(import.meta.url).resolve('#page-server'), stateDir, address],
        cwd: stateDir,
        env: process.env,
        signal: outdated.signal,
        onStdout: (block) => resolve(Number.parseInt(block, 10)),
        onStderr: (block) => process.stderr.write(block),
      })
        .then((exit) => reject(new Error(`The page's server ${describeExit(exit)}`)), reject)
        .finally(() => {
          port = undefined;
        });
    });

  const onVisitor = async (visitor: Socket): Promise<void> => {
    visitor.on('error', () => {});
    try {
      const server = temporal();
      if (!server) throw new Error('Temporal has not started');
      port ??= start(server);
      await pipeline(visitor, connect({ host: '127.0.0.1', port: await port, noDelay: true }), visitor);
    } catch {
      visitor.destroy();
    }
  };
  return { onVisitor, ended: () => exit };
}
