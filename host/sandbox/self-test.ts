import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { oneLine } from '../../text/shortening.js';
import { NEVER, withTimeout } from '../abort.js';
import { withTemporaryFolder } from '../files.js';
import { Tail } from '../process/output.js';
import { describeExit, type Exit } from '../process/run.js';
import { type Confinement, NOTHING_ADDED } from './confinement.js';
import type { ConfinedOptions } from './enter.js';

const TIMEOUT_MS = 60_000;

/** Runs in the sandbox, and prints what it could do. */
const PROBE = `
const fs = require('node:fs');
const [dir, port] = process.argv.slice(1);
const reach = (...to) =>
  new Promise((yes, no) => require('node:net').connect(...to).on('connect', yes).on('error', no));
const tries = {
  'write in its own folder': () => fs.writeFileSync(dir + '/own/file', ''),
  'read what it is shown': () => fs.readdirSync(dir + '/open'),
  'write outside its own folder': () => fs.writeFileSync(dir + '/open/file', ''),
  'read a hidden file': () => fs.readFileSync(dir + '/open/hidden/key'),
  'reach a Unix socket of the host': () => reach(dir + '/open/s'),
  "reach the host's loopback": () => reach(Number(port), '127.0.0.1'),
};
Promise.all(Object.entries(tries).map(([name, attempt]) => (async () => attempt())().then(() => name, () => [])))
  .then((done) => { fs.writeSync(1, 'could: ' + done.flat().join(';')); process.exit(); });`;

const NEEDED = ['write in its own folder', 'read what it is shown'];
const EXPECTED = [...NEEDED, ...(process.platform === 'linux' ? [] : ["reach the host's loopback"])];

/** A way to run a process in a sandbox. */
export type Enter = (confinement: Confinement, options: ConfinedOptions) => Promise<Exit>;

/** The probe did not run to its end, so nothing is known of the sandbox. */
export class NoAnswerError extends Error {}

/** Tries what is forbidden, on files and servers of its own. Throws unless the sandbox really stops it. */
export function selfTest(enter: Enter, timeoutMs = TIMEOUT_MS): Promise<void> {
  return withTemporaryFolder(async (dir) => {
    const [own, open, hidden] = [join(dir, 'own'), join(dir, 'open'), join(dir, 'open/hidden')];
    await Promise.all([own, hidden].map((path) => mkdir(path, { recursive: true })));
    await writeFile(join(hidden, 'key'), 'key');
    const [tcp, unix] = [createServer((peer) => peer.destroy()), createServer((peer) => peer.destroy())];
    try {
      await Promise.all([
        once(tcp.listen(0, '127.0.0.1'), 'listening'),
        once(unix.listen(join(open, 's')), 'listening'),
      ]);
      const confinement: Confinement = {
        ...NOTHING_ADDED,
        own: { read: [open], write: [own] },
        scripts: [process.execPath],
        stateDirs: [hidden],
        network: 'private',
      };
      const done = await withTimeout(NEVER, timeoutMs, (signal) =>
        probe(enter, confinement, [dir, String((tcp.address() as AddressInfo).port)], signal),
      );
      const forbidden = done.filter((deed) => !EXPECTED.includes(deed));
      if (forbidden.length > 0) throw new Error(`a process in it could ${forbidden.join(', and ')}`);
      const missed = NEEDED.filter((deed) => !done.includes(deed));
      if (missed.length > 0) throw new Error(`a process in it could not ${missed.join(', or ')}`);
    } finally {
      tcp.close();
      unix.close();
    }
  });
}

async function probe(enter: Enter, confinement: Confinement, args: string[], signal: AbortSignal): Promise<string[]> {
  const [stdout, stderr] = [new Tail(2000), new Tail(2000)];
  const exit = await enter(confinement, {
    command: [process.execPath, '-e', PROBE, ...args],
    cwd: confinement.own.write[0] as string,
    env: { PATH: process.env.PATH ?? '' },
    signal,
    onStdout: (text) => stdout.add(text),
    onStderr: (text) => stderr.add(text),
  });
  const [, done] = /^could: (.*)$/m.exec(stdout.toString()) ?? [];
  if (done !== undefined) return done.split(';').filter(Boolean);
  throw new NoAnswerError(
    oneLine(stderr.toString().trim().split('\n').at(-1) ?? '', 300) || `its test ${describeExit(exit)}`,
  );
}
