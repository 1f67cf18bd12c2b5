import { createHash } from 'node:crypto';
import { mkdir, realpath, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { unlessMissing } from '../files.js';
import { followFolder } from '../folder.js';
import { runGit } from './git.js';
import { NameReader } from './name-reader.js';

/** All callers share one opening, so none of them can cancel it. */
const OPEN_TIMEOUT_MS = 60_000;

export interface RepositoryLocation {
  kind: 'path' | 'url';
  location: string;
}

/** What every `Store` of one repository shares. */
export interface Repository {
  /** Both follow the repository if it is moved. */
  gitDir(): string;
  /** Holds the objects. It differs from `gitDir` in a linked worktree. */
  commonDir(): string;
  /** The user's working tree or, where there is none, the git folder. */
  home(): string;
  /** Another repository may have its first path by now. */
  hasMoved(): boolean;
  url: string | null;
  names: NameReader;
  oneFetchAtATime: LimitFunction;
  /** A mirror is known to hold something. */
  hasFetched?: boolean;
  /** The forge of a local repository has been slow to answer. */
  slowUntilMs?: number;
}

const opened = new Map<string, Promise<Repository>>();

export async function openRepository({ kind, location }: RepositoryLocation, stateDir: string): Promise<Repository> {
  const hash = createHash('sha256').update(location).digest('hex').slice(0, 12);
  const dir = kind === 'url' ? join(stateDir, `mirror-${hash}.git`) : location;
  const known = opened.get(dir);
  // A mirror that was removed is made again.
  if (
    known &&
    !(await known.then(({ hasMoved }) => (hasMoved() ? undefined : unlessMissing(stat(dir))))) &&
    opened.get(dir) === known
  )
    opened.delete(dir);
  const repository = opened.get(dir) ?? (kind === 'url' ? openMirror(location, dir) : openPath(dir));
  opened.set(dir, repository);
  repository.catch(() => opened.delete(dir));
  return await repository;
}

function repositoryAt(gitDir: () => string, commonDir: () => string, url: string | null, home = commonDir): Repository {
  const first = gitDir();
  return {
    gitDir,
    commonDir,
    home,
    hasMoved: () => gitDir() !== first,
    url,
    names: new NameReader(gitDir),
    oneFetchAtATime: pLimit(1),
  };
}

async function openPath(path: string): Promise<Repository> {
  if (!(await unlessMissing(stat(path)))) throw new Error(`repo: ${path} does not exist`);
  const args = ['rev-parse', '--path-format=absolute', '--git-dir', '--git-common-dir', '--show-cdup'];
  const { code, stdout, stderr } = await runGit(args, { cwd: path, allow: [128], timeoutMs: OPEN_TIMEOUT_MS });
  if (code !== 0) throw new Error(`repo: ${path} is not a git repository that can be used (${stderr.trim()})`);
  const [gitDir = '', commonDir = '', up = ''] = stdout.split('\n');
  const home = followFolder(resolve(await realpath(path), up));
  return repositoryAt(followFolder(gitDir), followFolder(commonDir), null, home);
}

async function openMirror(url: string, dir: string): Promise<Repository> {
  await mkdir(dir, { recursive: true, mode: 0o700 });
  await runGit(['init', '--quiet', '--bare', '--template='], { cwd: dir, timeoutMs: OPEN_TIMEOUT_MS });
  return repositoryAt(
    () => dir,
    () => dir,
    url,
  );
}
