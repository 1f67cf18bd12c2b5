import { oneLine } from '../text/index.js';
import type { Environment } from './environment.js';
import { capture } from './process/capture.js';
import { findProgram } from './programs.js';

export type Program = 'claude' | 'codex';

/** Each starts a sandbox that runs nothing. Claude Code has no command for that, so its probe is the tool that it uses. */
const PROBES = {
  claude: 'bwrap --unshare-user --unshare-pid --unshare-net --ro-bind / / --dev /dev --proc /proc true',
  codex: 'codex sandbox -- true',
};
const NEEDS = { claude: ['bwrap', 'socat'], codex: [] };
const REFUSAL = /^.*\b(bwrap:|namespaces?\b).*$/gm;

/** Only success is remembered, so that a machine that has been mended gets its sandbox back at once. */
const proven = new Set<string>();

/** Why a program's own sandbox cannot work on this machine, or null if it can. macOS has one built in. */
export async function sandboxProblem(program: Program, env: Environment): Promise<string | null> {
  const key = `${program} ${env.PATH}`;
  if (process.platform !== 'linux' || proven.has(key)) return null;
  const missing = NEEDS[program].filter((name) => !findProgram(name, env, '/'));
  if (missing.length > 0) return `${missing.join(' and ')} not found`;

  const probe = await capture(PROBES[program].split(' '), { cwd: '/', env, timeoutMs: 10_000 }).catch(() => undefined);
  if (probe?.code === 0) proven.add(key);
  // A probe that was slow, or that tripped over something else, is no reason to run without a sandbox.
  const refusal = probe?.code && probe.stderr.match(REFUSAL)?.at(-1);
  return refusal ? oneLine(refusal, 200) : null;
}
