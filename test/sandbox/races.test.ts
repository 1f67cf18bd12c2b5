import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ensureBubblewrap } from '../../dist/host/sandbox/bubblewrap.js';
import { NOTHING_ADDED } from '../../dist/host/sandbox/confinement.js';
import { enter } from '../../dist/host/sandbox/enter.js';
import { scratch } from '../support/repository.ts';

test.runIf(process.platform === 'linux')(
  'a socket that goes just as the sandbox starts fails nothing',
  async ({ onTestFinished }) => {
    const [shown, own] = [scratch(), scratch()];
    const [socket, program] = [join(shown, 'socket'), join(own, 'bwrap')];
    const server = createServer();
    onTestFinished(() => server.close());
    await once(server.listen(socket), 'listening');
    writeFileSync(program, `#!/bin/sh\nrm -f '${socket}'\nexec '${await ensureBubblewrap(() => {})}' "$@"\n`, {
      mode: 0o755,
    });

    const output = [];
    const confinement = { ...NOTHING_ADDED, own: { read: [shown], write: [own] }, network: 'private' };
    const exit = await enter(program, confinement, {
      command: ['echo', 'ran'],
      cwd: own,
      env: { PATH: process.env.PATH },
      signal: new AbortController().signal,
      onStdout: (text) => output.push(text),
      onStderr: (text) => output.push(text),
    });
    expect([exit.code, output, existsSync(socket)]).toEqual([0, ['ran\n'], false]);
  },
);
