import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { type Policy, sandboxOfAgent } from '../contract/index.js';
import { workerEnvironment } from '../host/environment.js';
import { findProgram } from '../host/programs.js';
import { requireClaudeSandbox, requireCodexSandbox } from '../host/sandbox/agent-programs.js';
import { requireSandbox } from '../host/sandbox/sandbox.js';
import { agentsOf } from './config/policy.js';
import type { Agent, Settings } from './settings.js';

/** Throws a `NoSandboxError` unless all that a task under `policy` runs can be confined as the configuration asks. */
export async function requireSandboxes(settings: Settings, policy: Policy): Promise<void> {
  if (settings.sandbox && hasShellLines(settings)) await requireSandbox();
  for (const name of new Set(agentsOf(policy).map(([, name]) => name))) {
    const agent = settings.agents.get(name);
    const works = [policy.worker, policy.deepWorker].includes(name);
    if (agent && sandboxOfAgent(settings, name)) await requireSandboxOf(agent, works);
  }
}

/** Where a path of `sandbox.read` or `sandbox.write` is. */
export function sandboxPath({ dir }: Settings, path: string): string {
  return resolve(dir, path.replace(/^~(?=\/|$)/, homedir));
}

export function hasShellLines({ setup, format, checks }: Settings): boolean {
  return setup !== null || format.length + checks.length > 0;
}

/** A program that is missing is left for its run to report, and its fallback to replace. */
export async function requireSandboxOf(agent: Agent, works: boolean): Promise<void> {
  if (agent.kind === 'function') return;
  if (agent.kind === 'command') return void (await requireSandbox());
  const env = { ...workerEnvironment(), ...agent.env };
  const program = findProgram(agent.kind, env, '/');
  if (!program) return;
  if (agent.kind === 'codex') await requireCodexSandbox(program, env);
  // In its other roles Claude Code runs no command.
  else if (works) await requireClaudeSandbox(env);
}
