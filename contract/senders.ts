import type { DecisionName } from './decisions.js';
import { sameUser } from './fields.js';
import { type Hold, ownersOf, type TaskState } from './state.js';

type People = Pick<TaskState, 'responsibleUserId' | 'createdByUserId' | 'policy'>;
export type Senders = string[] | 'anyone';

/** Whom a task takes that decision from, with that hold open. */
export function sendersOf(signal: DecisionName, task: People, hold?: Hold | null): Senders {
  const [owners, assignees] = [ownersOf(task), hold?.assignees ?? []];
  switch (signal) {
    case 'close':
      return 'anyone';
    case 'comment':
    case 'pause':
      return [...owners, ...assignees];
    case 'reopen':
      return owners;
    case 'land':
      // The work of a task with no person is for whoever finds it.
      return task.responsibleUserId || task.createdByUserId ? [...owners, ...approversOf(task.policy)] : 'anyone';
    case 'reassign':
      return [...assignees, ...task.policy.admins];
    case 'resume':
      return hold?.reason === 'paused' ? [...assignees, ...owners] : assignees;
    default:
      return assignees;
  }
}

/** Those of all its human stages. */
export function approversOf({ stages = [] }: Partial<Pick<People['policy'], 'stages'>>): string[] {
  return stages.flatMap(({ approvers }) => approvers ?? []);
}

export function isAmong(senders: Senders, user: string): boolean {
  return senders === 'anyone' || senders.some((sender) => sameUser(sender, user));
}
