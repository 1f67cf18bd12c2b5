import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished, vi } from 'vitest';
import { checkLocally } from '../../dist/activities/check-locally.js';
import { localJob } from '../../dist/activities/local.js';
import { findBubblewrap } from '../../dist/host/sandbox/bubblewrap.js';
import { projectAt } from '../../dist/project/project.js';
import { makeStateDir } from '../../dist/project/state-directory.js';
import { runCli } from '../support/cli.ts';
import { makeRepository, scratch, writeFiles } from '../support/repository.ts';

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
    ...[
      '.ssh/id_ed25519',
      '.aws/credentials',
      '.config/gh/hosts.yml',
      '.codex/auth.json',
      '.zshrc',
      '.psql_history',
    ].map((name) => join(home, name)),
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

/** Sets this process's variables until the test ends. */
export function setVariables(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

function projectToCheck(config, { files = {}, variables, repo = makeRepository() } = {}) {
  const [home, stateRoot] = [scratch(), scratch()];
  writeFiles(home, files);
  const env = { LASTWORD_STATE_DIR: stateRoot, HOME: home, ...variables?.(home) };
  setVariables(env);
  const project = projectAt(join(repo.dir, 'lastword.yaml'));
  writeFileSync(project.configPath, JSON.stringify(config(project)));
  return { project, home, env };
}

const withoutLines = (output) => output.replace(/^\$ .*/gm, '');

/** What `lastword check` makes of a configuration, in a home folder with these files. */
export async function checkByCommand(config, options) {
  const { project, home, env } = projectToCheck(config, options);
  const { json, stderr } = await runCli(['check', '--json'], { cwd: project.dir, env });
  return { ...json(), output: withoutLines(stderr), home };
}

/** The same in this process, which saves the command's start. One at a time. */
export async function check(config, options) {
  const { project, home } = projectToCheck(config, options);
  makeStateDir(project.stateDir);
  const written = [];
  const found = await checkLocally(await localJob(project), undefined, { write: (text) => written.push(text) });
  return { ...found, output: withoutLines(written.join('\n')), home };
}
