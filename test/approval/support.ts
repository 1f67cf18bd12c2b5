import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { repositoryAt, scratch } from '../support/repository.ts';
import { eventsOf } from '../support/world.ts';

/** Stops at the first rejection. */
export const ONE_ROUND = { policy: { maxReviewRounds: 1 } };

/** A plain clone at `commit`, with none of the repository's own settings. */
export function cloneAt(repo, commit) {
  const clone = repositoryAt(join(scratch(), 'clone'));
  repositoryAt(scratch()).git('clone', '--quiet', '--no-checkout', repo.dir, clone.dir);
  clone.git('checkout', '--quiet', '--detach', commit);
  return clone;
}

/** The oracle: whether `setup` and every check pass on a fresh clone. */
export function passesOnClone(repo, commit, { copy = [], setup = 'true', checks }) {
  const { dir } = cloneAt(repo, commit);
  for (const path of copy) cpSync(join(repo.dir, path), join(dir, path), { recursive: true, verbatimSymlinks: true });
  const passes = (line) =>
    spawnSync('sh', ['-c', line], { cwd: dir, env: { ...process.env, CI: 'true' } }).status === 0;
  return passes(setup) && checks.every(passes);
}

export async function checkResults(task) {
  return (await eventsOf(task, 'checks')).map(({ passed }) => passed);
}

/** Every log of every task, as one text. */
export function logsOf(stateDir) {
  const dir = join(stateDir, 'logs');
  const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8')).join('\n');
}

/** Everything that any ref of a repository reaches, as text. */
export const historyOf = (repo) => repo.git('log', '--all', '--patch', '--text');

/** A bare copy of `repo`, to be reached by URL. */
export function remoteOf(repo) {
  const remote = repositoryAt(join(scratch(), 'remote.git'));
  repo.git('clone', '--quiet', '--bare', '.', remote.dir);
  return { ...remote, url: `file://${remote.dir}` };
}
