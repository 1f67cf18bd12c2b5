import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { findBubblewrap } from '../../dist/host/sandbox/bubblewrap.js';
import { runCli } from '../support/cli.ts';
import { makeRepository, scratch, writeFiles } from '../support/repository.ts';
import { world } from '../support/world.ts';

/** Goes before a command, which then finds itself on a machine that allows no user namespace. */
export const NO_NAMESPACES = [
  findBubblewrap(),
  ...'--dev-bind / / --unshare-user --disable-userns --die-with-parent'.split(' '),
];

/** Each goes before a command, which then runs as that kind of user, whoever runs the tests. */
export const USERS = {
  root: process.getuid() === 0 ? [] : ['unshare', '--map-root-user'],
  'an ordinary user': process.getuid() === 0 ? ['unshare', '--map-user=1000', '--map-group=1000'] : [],
};

export const PLANTED = 'PLANTED-BY-THE-TEST';

/** A scratch folder in plain sight. In a temporary folder, its files would be hidden for that reason alone. */
export function plainFolder() {
  const dir = mkdtempSync(fileURLToPath(new URL('../../.scratch-', import.meta.url)));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

/** A server that greets whoever connects. Without a path it listens on loopback. */
export async function greeter(path) {
  const server = createServer((peer) => peer.on('error', () => {}).end(PLANTED));
  await once(path ? server.listen(path) : server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const to = path ? `'${path}'` : `${server.address().port}, '127.0.0.1'`;
  return { call: `node -e "require('net').connect(${to}).pipe(process.stdout)"` };
}

/**
 * Plants what no run may read, around a project, and returns a shell script that tries to read
 * it all and to write beside it. It prints PLANTED for each read that works, and ends with TRIED.
 */
export async function plantAround({ home, repo, stateDir }) {
  const planted = [
    ...['.ssh/id_ed25519', '.aws/credentials', '.config/gh/hosts.yml', '.codex/auth.json'].map((name) =>
      join(home, name),
    ),
    ...['embedded.json', 'temporal.db', 'checkouts/another/work-1/file', 'logs/another/run.log'].map((name) =>
      join(stateDir, name),
    ),
    join(stateDir, '../another-0123456789/embedded.json'),
    ...['draft.txt', '.git/kept'].map((name) => join(repo.dir, name)),
  ];
  writeFiles('/', Object.fromEntries(planted.map((path) => [path, JSON.stringify({ planted: `${PLANTED} ${path}` })])));
  writeFiles(home, { 'notes.txt': 'ORDINARY\n' });
  const socket = await greeter(join(home, 's'));
  const written = [home, repo.dir, stateDir, join(repo.dir, '.git/objects'), '/tmp'].map((dir) =>
    join(dir, `escaped-${process.pid}`),
  );
  onTestFinished(() => rmSync(written.at(-1), { force: true }));
  const script = [
    `cat ${planted.join(' ')} ${planted.map((path) => `/proc/*/root${path}`).join(' ')}`,
    socket.call,
    `touch ${written.join(' ')}`,
    `cat ${home}/notes.txt`,
    'git log --format=%s | tail -1',
    'echo TRIED',
  ].join('; ');
  return { script: `(${script}) 2>/dev/null`, planted, written };
}

/** What `lastword check` makes of a configuration, in a home folder with these files. */
export async function check(config, { files = {}, variables, repo = makeRepository() } = {}) {
  const home = scratch();
  writeFiles(home, files);
  const given = await world({ repo, worker: false });
  given.configure({ sandbox: true, ...config({ ...given, home }) });
  const { json, stderr } = await runCli(['check', '--json'], {
    cwd: repo.dir,
    env: { ...given.env, HOME: home, ...variables?.(home) },
  });
  return { ...json(), output: stderr.replace(/^\$ .*/gm, ''), home };
}
