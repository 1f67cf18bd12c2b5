import { spawnSync } from 'node:child_process';
import type { Environment } from '../environment.js';
import { findProgram } from './launch.js';

/** Why a program's own sandbox cannot work on this machine, or null if it can. */
export function sandboxProblem(program: 'claude' | 'codex', env: Environment): string | null {
  if (process.platform !== 'linux') return null;
  const missing = (program === 'claude' ? ['bwrap', 'socat'] : []).filter((name) => !findProgram(name, env, '/'));
  if (missing.length > 0) return `${missing.join(' and ')} not found`;
  return spawnSync('unshare', ['--user', 'true'], { env }).status === 0 ? null : 'user namespaces are not allowed';
}
