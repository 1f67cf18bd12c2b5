import type { Task } from '../rules/task.js';
import { RULES_VERSION } from '../rules/task.js';
import type { Format1Task } from './format-1/task.js';
import { upgradeFormat1 } from './format-1/upgrade.js';

/** The task that a run of any release handed over, in today's shape. */
export function upgradeHandover({ version, task }: { version: number; task: unknown }): Task {
  // A plain error leaves the task as it is, for a newer worker.
  if (version > RULES_VERSION) throw new Error('This task was last run by a newer release of lastword');
  return version === 1 ? upgradeFormat1(task as Format1Task) : (task as Task);
}
