import type { EventType, Prepared, TaskInput } from '../contract/index.js';
import { type Caller, openStore } from '../host/git/store.js';
import { policyFor } from '../project/config/policy.js';
import type { Settings } from '../project/settings.js';
import { startingPosition } from './workspace/start.js';

export function notifiedEvents({ notify }: Settings): EventType[] {
  return [...new Set(notify.flatMap((target) => target.on))];
}

/** Fixes a task's policy and starting point, or throws an error that names what is wrong. Changes nothing. */
export async function prepare(
  settings: Settings,
  caller: Caller,
  taskId: string,
  input: Pick<TaskInput, 'base' | 'branch' | 'policy'>,
): Promise<Prepared> {
  const policy = policyFor(settings, input.policy);
  const position = await startingPosition(await openStore(settings, caller), {
    ...input,
    taskId,
    protect: settings.protect,
  });
  return {
    kind: 'prepared',
    policy,
    position,
    hasChecks: settings.checks.length > 0,
    notifyOn: notifiedEvents(settings),
  };
}
