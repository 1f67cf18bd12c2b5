import { mkdir, readdir } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { profileKeyFiles } from '../../client/connection.js';
import { serverLink } from '../../client/embedded.js';
import { stateRoot } from '../../client/state-root.js';
import type { SandboxSettings } from '../../contract/index.js';
import type { Environment } from '../../host/environment.js';
import { configVariables } from '../../host/git/remote.js';
import { openStore } from '../../host/git/store.js';
import { isInside } from '../../host/paths.js';
import { type Confinement, NOTHING_ADDED } from '../../host/sandbox/confinement.js';
import { cacheVariables } from '../../host/sandbox/package-caches.js';
import { userDirs } from '../../host/user-dirs.js';
import { makePackageCache, packageCacheOf } from '../../project/package-cache.js';
import { sandboxPath } from '../../project/sandboxes.js';
import { copySource } from '../../project/secrets.js';
import type { Job, Settings } from '../../project/settings.js';
import { checkoutsDir } from '../../project/state-directory.js';
import { hiddenGitSettings } from './user-git-settings.js';

/** What a run is started with. */
export interface Surroundings {
  confinement: Confinement;
  env: Environment;
  /** They move the package caches to where runs can write, so they are only for what is in a sandbox. */
  caches?: Environment;
}

/** What every run in this project is kept from, and what the configuration opens. `own` is this run's alone. */
export async function projectSurroundings(
  job: Job,
  sandbox: Exclude<SandboxSettings, false>,
  own: Confinement['own'],
  env: Environment,
): Promise<Surroundings> {
  const { configPath, dir, repo, stateDir } = job.settings;
  const absolute = (path: string): string => sandboxPath(job.settings, path);
  const added = { read: sandbox.read.map(absolute), write: sandbox.write.map(absolute) };
  const [{ commonDir }, stateDirs, git] = await Promise.all([
    openStore(job.settings, job),
    allStateDirs(job.settings),
    hiddenGitSettings(stateDir, [...added.read, ...added.write]),
  ]);
  const objects = [join(commonDir, 'objects'), join(commonDir, 'lfs/objects')];
  const confinement: Confinement = {
    ...NOTHING_ADDED,
    own: { ...own, read: [...own.read, ...objects, ...(git.copy ? [git.copy] : [])] },
    added,
    emptied: [...git.files, ...profileKeyFiles()],
    workingTrees: [configPath, commonDir],
    repositories: repo.kind === 'path' ? [repo.location, dir] : [dir],
    stateDirs,
    network: 'host',
  };
  const overrides = Object.keys(git.overrides).length > 0 && configVariables({ config: git.overrides }, env);
  return { confinement, env: { ...env, ...overrides, ...(git.copy && { GIT_CONFIG_GLOBAL: git.copy }) } };
}

/** Every project's, since each holds the key to its tasks. */
async function allStateDirs({ stateDir, dir }: Settings): Promise<string[]> {
  const inside = async (folder: string): Promise<string[]> =>
    (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
  const root = stateRoot();
  // A root that holds other things too cannot be hidden whole. A state directory's name ends in a hash.
  const isShared = [homedir(), tmpdir(), dir].some((path) => isInside(path, root));
  const [inRoot, elsewhere] = await Promise.all([
    isShared ? inside(root).then((paths) => paths.filter((path) => /-[0-9a-f]{10}$/.test(path))) : [root],
    inside(dirname(serverLink(0))),
    // What does not exist cannot be hidden, and a project may start during the run.
    mkdir(userDirs.state, { recursive: true, mode: 0o700 }).catch(() => {}),
  ]);
  // The cache has the programs that lastword runs, and the checkouts of a state directory with a space in its path.
  return [stateDir, checkoutsDir(stateDir), userDirs.state, userDirs.cache, ...inRoot, ...elsewhere];
}

/** For a run that writes in the checkout at `cwd`, and in a package cache beside it. */
export async function workingSurroundings(
  job: Job,
  sandbox: Exclude<SandboxSettings, false>,
  { cwd, env, hasCopies }: { cwd: string; env: Environment; hasCopies: boolean },
): Promise<Surroundings> {
  const packages = packageCacheOf(cwd);
  // A link in a copied folder may lead back into the original.
  const read = [...sandbox.read, ...(hasCopies ? job.settings.copy : []).map((path) => copySource(job.settings, path))];
  const [usual, caches] = await Promise.all([
    projectSurroundings(job, { ...sandbox, read }, { read: [], write: [cwd, packages] }, env),
    cacheVariables(env, packages, cwd),
    makePackageCache(cwd),
  ]);
  // npm takes its variables in any letter case.
  const { NPM_CONFIG_CACHE: _, ...others } = usual.env;
  return { ...usual, env: others, caches };
}
