import { delimiter, dirname } from 'node:path';
import { messageOf } from '../../text/words.js';
import type { Environment } from '../environment.js';
import { runProcess } from '../process/run.js';
import { findProgram } from '../programs.js';
import { codexProfile } from './codex-profile.js';
import { NoSandboxError } from './confinement.js';
import { requireSandbox } from './sandbox.js';
import { NoAnswerError, selfTest } from './self-test.js';

// Claude Code and Codex put each command in a sandbox of their own, and lastword tells them what to hide.
// They are not wrapped in a second one, since neither macOS nor Ubuntu lets sandboxes nest.

const CODEX_TIMEOUT_MS = 20_000;
const ABOUT_THE_SANDBOX = /bwrap|namespace|sandbox|permission|argument/i;

/** Only success is remembered, so that a machine that has been mended needs no restart. */
const provenCodex = new Set<string>();

/** Returns `env` with bubblewrap on its PATH. Claude Code has no command to try its sandbox with, so its parts are tried. */
export async function requireClaudeSandbox(env: Environment): Promise<Environment> {
  const program = await requireSandbox();
  if (process.platform !== 'linux') return env;
  if (!findProgram('socat', env, '/'))
    throw new NoSandboxError('Claude Code has no sandbox on this machine', 'socat is not installed', 'socat');
  return findProgram('bwrap', env, '/') ? env : { ...env, PATH: `${env.PATH}${delimiter}${dirname(program)}` };
}

export async function requireCodexSandbox(codex: string, env: Environment): Promise<void> {
  if (provenCodex.has(codex)) return;
  try {
    await selfTest(async (confinement, options) => {
      const profile = await codexProfile(confinement, codex, env);
      return await runProcess({ ...options, env, command: [codex, 'sandbox', ...profile, '--', ...options.command] });
    }, CODEX_TIMEOUT_MS);
    provenCodex.add(codex);
  } catch (error) {
    // If it tripped over something else, the run will too, and says more of it. Codex runs no command unconfined.
    if (error instanceof NoAnswerError && !ABOUT_THE_SANDBOX.test(error.message)) return;
    throw new NoSandboxError('Codex has no sandbox on this machine', messageOf(error), 'a current Codex');
  }
}
