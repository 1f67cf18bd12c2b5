import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { basename, delimiter, dirname, resolve } from 'node:path';
import { type Environment, withoutLocalCode } from './environment.js';
import { outputOf } from './process/capture.js';
import { findProgram } from './programs.js';

// A version manager's shim picks its program by the folder that it starts in, where a `.tool-versions` can name any
// path. So what starts in a checkout, with no sandbox around it, is looked up from where the user started lastword.

const TIMEOUT_MS = 60_000;

async function behindShim(path: string, env: Environment): Promise<string> {
  const real = await realpath(path);
  const manager = basename(real) === 'mise' ? real : /(asdf|nodenv)\/shims\/[^/]+$/.exec(path)?.[1];
  if (!manager) return path;
  const cwd = env.PWD && existsSync(env.PWD) ? env.PWD : '/';
  return await outputOf([manager, 'which', basename(path)], { cwd, env, timeoutMs: TIMEOUT_MS }).catch(
    (error: unknown) => {
      // No version that has it is in use, and the shim would fall back on the next one.
      const next = findProgram(basename(path), { PATH: foldersBesides(path, env.PATH).join(delimiter) }, '/');
      if (!next) throw error;
      return next;
    },
  );
}

function foldersBesides(program: string, path = ''): string[] {
  return path.split(delimiter).filter((folder) => resolve(folder) !== dirname(program));
}

/** The words that start the program at `path`. A script from npm would look for `node` on PATH. */
export async function commandPastShims(path: string, env: Environment): Promise<string[]> {
  const program = await behindShim(path, env);
  return /\.[cm]?js$/.test(await realpath(program)) ? [process.execPath, program] : [program];
}

/** The worker's PATH, with the real git and Git LFS ahead of their shims. If one leads nowhere, its folder is left out. */
export async function pathToRealGit(): Promise<string> {
  const env = withoutLocalCode(process.env);
  let folders = env.PATH?.split(delimiter) ?? [];
  for (const path of ['git', 'git-lfs'].flatMap((name) => findProgram(name, env, '/') ?? [])) {
    const real = await behindShim(path, env).catch(() => undefined);
    if (!real) folders = foldersBesides(path, folders.join(delimiter));
    else if (real !== path) folders.unshift(dirname(real));
  }
  return folders.join(delimiter);
}
