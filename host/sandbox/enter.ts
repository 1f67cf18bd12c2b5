import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import type { Environment } from '../environment.js';
import { withTemporaryFolder } from '../files.js';
import { viewFor } from '../process/errands.js';
import { type Exit, type ProcessOptions, runProcess } from '../process/run.js';
import { alsoWriting, type Confinement } from './confinement.js';
import { bubblewrapArgs, temporaryFolderIn } from './linux.js';
import { seatbeltArgs } from './macos.js';

export type ConfinedOptions = ProcessOptions & { env: Environment };

/** bubblewrap reports a signal as a shell does, by adding 128. Other such statuses are more often a program's own. */
const FATAL_SIGNALS = ['SIGKILL', 'SIGTERM', 'SIGSEGV', 'SIGABRT', 'SIGBUS'] as const;

/** Runs a process inside this system's sandbox `program`, whether or not that has been proven. */
export function enter(program: string, confinement: Confinement, options: ConfinedOptions): Promise<Exit> {
  return (process.platform === 'linux' ? enterBubblewrap : enterSeatbelt)(program, confinement, options);
}

async function enterBubblewrap(
  program: string,
  confinement: Confinement,
  options: ConfinedOptions,
  triesLeft = 3,
): Promise<Exit> {
  const { command, cwd, env, input, onStderr } = options;
  const view = await viewFor(confinement, env);
  // tar would take root for one who can give files away, which in here it cannot.
  const asRoot = process.getuid?.() === 0 && { TAR_OPTIONS: '--no-same-owner' };
  // A socket of the host may go between that look and its mount. Nothing has run then, so it is tried again.
  let hasGone = false;
  const mayRetry = triesLeft > 0 && typeof input !== 'object';
  const isGone = (text: string): boolean =>
    text.startsWith('bwrap: ') &&
    view.rules.some(({ path, access }) => access === 'socket' && text.includes(`${path}:`) && !existsSync(path));
  const exit = await runProcess({
    ...options,
    onStderr(block) {
      if (mayRetry && isGone(block)) hasGone = true;
      else onStderr(block);
    },
    command: [program, ...bubblewrapArgs(view, confinement.network, cwd), ...command],
    // Until it has made the sandbox, a relative entry of LD_LIBRARY_PATH must not lead into the checkout.
    cwd: '/',
    env: { ...asRoot, ...env, ...temporaryVariables(temporaryFolderIn(view)) },
    isWrapper: true,
  });
  if (hasGone && exit.code === 1) return await enterBubblewrap(program, confinement, options, triesLeft - 1);
  const signal = FATAL_SIGNALS.find((name) => exit.code === 128 + constants.signals[name]);
  return signal ? { code: null, signal } : exit;
}

function enterSeatbelt(program: string, confinement: Confinement, options: ConfinedOptions): Promise<Exit> {
  const { command, env } = options;
  return withTemporaryFolder(async (dir) => {
    const view = await viewFor(alsoWriting(confinement, dir), env);
    return await runProcess({
      ...options,
      command: [program, ...seatbeltArgs(view, confinement.network), ...command],
      env: { ...env, ...temporaryVariables(dir) },
    });
  });
}

export function temporaryVariables(dir: string): Environment {
  // nyc 14 would make its temporary folder in the home folder, under a new name each time.
  return { TMPDIR: dir, TMP: dir, TEMP: dir, SPAWN_WRAP_SHIM_ROOT: dir };
}
