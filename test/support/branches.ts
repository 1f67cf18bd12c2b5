import { execSync } from 'node:child_process';
import { expect } from 'vitest';
import { held, world } from './world.ts';

export const SIGN_OFF = { stages: [{ name: 'sign-off', approvers: ['lead'] }] };

/** A task that waits for a person after its first round. */
export async function awaitingSignOff({ config = {}, ...options } = {}) {
  const made = await world({ ...options, config: { ...config, policy: { ...SIGN_OFF, ...config.policy } } });
  const task = await made.start();
  return { ...made, task, state: await held(task) };
}

/** The task's result, which must be an approval. Fails at once, with the reason, if it is held instead. */
export async function approved(task) {
  for await (const event of task.events()) if (event.type === 'hold.opened') expect.fail(event.hold.detail);
  const result = await task.result();
  expect(result.status, result.outcome).toBe('approved');
  return result;
}

/** How the task's branch differs from its base, as "A path". */
export function changesOf(repo, { baseCommit, branch }) {
  const lines = repo.git('-c', 'core.quotePath=false', 'diff', '--name-status', '--no-renames', baseCommit, branch);
  return lines.replaceAll('\t', ' ').split('\n').filter(Boolean);
}

export function squash(repo, commit) {
  repo.git('merge', '--squash', commit);
  repo.git('commit', '--message', 'Squashed');
}

/** An agent that runs a shell script in its checkout. */
export const runs =
  (script, reply = { summary: 'Done.' }) =>
  ({ cwd }) => {
    execSync(`set -e; ${script}`, { cwd, stdio: 'pipe' });
    return reply;
  };
