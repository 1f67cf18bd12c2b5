import { lstat, mkdir, readdir, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Environment } from '../environment.js';
import { unlessMissing } from '../files.js';
import { expand } from './places.js';

/** The part of a cache that is of use to one checkout only. */
export const ENVIRONMENTS = 'virtualenvs';

/** The parts that tools are installed in. A check finds those whether or not `setup` has asked for them. */
export const INSTALLED = ['cache', 'go/bin', 'cargo/bin'];

/** Where each package manager keeps what it downloads. Most others follow the first. */
const CACHES = {
  XDG_CACHE_HOME: 'cache',
  npm_config_cache: 'npm',
  pnpm_config_store_dir: 'pnpm',
  YARN_GLOBAL_FOLDER: 'yarn',
  BUN_INSTALL_CACHE_DIR: 'bun',
  COREPACK_HOME: 'corepack',
  DENO_DIR: 'deno',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'poetry',
  POETRY_VIRTUALENVS_PATH: ENVIRONMENTS,
  WORKON_HOME: ENVIRONMENTS,
  CARGO_HOME: 'cargo',
  GOPATH: 'go',
  GOMODCACHE: 'go/pkg/mod',
  GOCACHE: 'go-build',
  GRADLE_USER_HOME: 'gradle',
  MAVEN_USER_HOME: 'maven',
  BUNDLE_USER_CACHE: 'bundler',
  COMPOSER_CACHE_DIR: 'composer',
  NUGET_PACKAGES: 'nuget',
  DOTNET_CLI_HOME: 'dotnet',
};

/** Two tools keep their settings in the folder that is replaced. */
const SETTINGS = [
  { variable: 'CARGO_HOME', usual: '~/.cargo', names: ['config.toml', 'config', 'credentials.toml', 'credentials'] },
  { variable: 'GRADLE_USER_HOME', usual: '~/.gradle', names: ['gradle.properties', 'init.gradle', 'init.d'] },
] as const;

/** What moves every package manager's cache into `dir`, for a run with `env` in `cwd`. */
export async function cacheVariables(env: Environment, dir: string, cwd: string): Promise<Environment> {
  const moved = Object.entries(CACHES).map(([name, folder]) => [name, join(dir, folder)]);
  const maven = [env.MAVEN_OPTS, `-Dmaven.repo.local=${join(dir, 'maven/repository')}`];
  // pnpm before 11 knows only this name, of which npm warns.
  const pnpm = (await unlessMissing(lstat(join(cwd, 'pnpm-lock.yaml')))) && { npm_config_store_dir: join(dir, 'pnpm') };
  return { ...Object.fromEntries(moved), ...pnpm, MAVEN_OPTS: maven.filter(Boolean).join(' ') };
}

/** `setup` may have left a link in the place of a folder that the engine changes, and that could lead anywhere. */
export async function removeLinks(dir: string): Promise<void> {
  for (const entry of await readdir(dir, { withFileTypes: true }))
    if (!entry.isDirectory()) await rm(join(dir, entry.name));
}

/** Links the user's settings into a cache that holds only folders. A sandbox still decides who can read them. */
export async function linkPackageSettings(dir: string): Promise<void> {
  const links = SETTINGS.flatMap(({ variable, usual, names }) => {
    const [home = ''] = expand([`$${variable}`, usual], process.env);
    return names.map((name) => ({ target: join(home, name), path: join(dir, CACHES[variable], name) }));
  });
  await Promise.all(
    links.map(async ({ target, path }) => {
      if (!(await lstat(target).catch(() => undefined))) return;
      await mkdir(dirname(path), { recursive: true });
      await rm(path, { force: true });
      await symlink(target, path);
    }),
  );
}
