import { once } from 'node:events';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { oneLine } from '../../text/shortening.js';
import { NEVER, withTimeout } from '../abort.js';
import { withTemporaryFolder } from '../files.js';
import { describeExit } from '../process/run.js';
import { type Confinement, NOTHING_ADDED } from './confinement.js';
import { enter } from './enter.js';

const TIMEOUT_MS = 60_000;

/** Runs in the sandbox, and prints what it could do. */
const PROBE = `
const fs = require('node:fs');
const [dir, port] = process.argv.slice(1);
const reach = (...to) =>
  new Promise((yes, no) => require('node:net').connect(...to).on('connect', yes).on('error', no));
const tries = {
  'write in its own folder': () => fs.writeFileSync(dir + '/own/file', ''),
  'write outside its own folder': () => fs.writeFileSync(dir + '/open/file', ''),
  'read a hidden file': () => fs.readFileSync(dir + '/open/hidden/key'),
  'reach a Unix socket of the host': () => reach(dir + '/open/s'),
  "reach the host's loopback": () => reach(Number(port), '127.0.0.1'),
};
Promise.all(Object.entries(tries).map(([name, attempt]) => (async () => attempt())().then(() => name, () => [])))
  .then((done) => { fs.writeSync(1, done.flat().join('\\n')); process.exit(); });`;

const EXPECTED = ['write in its own folder', ...(process.platform === 'linux' ? [] : ["reach the host's loopback"])];

/** Tries what is forbidden, on files and servers of its own. Throws unless `program` really stops it. */
export function selfTest(program: string): Promise<void> {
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
      const done = await probe(program, confinement, dir, (tcp.address() as AddressInfo).port);
      const forbidden = done.filter((deed) => !EXPECTED.includes(deed));
      if (forbidden.length > 0) throw new Error(`a process in it could ${forbidden.join(', and ')}`);
      if ((await readdir(own)).length === 0) throw new Error('a process in it could not write in its own folder');
    } finally {
      tcp.close();
      unix.close();
    }
  });
}

async function probe(program: string, confinement: Confinement, dir: string, port: number): Promise<string[]> {
  const said = { out: '', error: '' };
  const exit = await withTimeout(NEVER, TIMEOUT_MS, (signal) =>
    enter(program, confinement, {
      command: [process.execPath, '-e', PROBE, dir, String(port)],
      cwd: join(dir, 'own'),
      env: { PATH: process.env.PATH ?? '' },
      signal,
      onStdout: (text) => {
        said.out += text;
      },
      onStderr: (text) => {
        said.error += text;
      },
    }),
  );
  if (exit.code !== 0) throw new Error(oneLine(said.error, 300) || `${program} ${describeExit(exit)}`);
  return said.out.split('\n').filter(Boolean);
}
