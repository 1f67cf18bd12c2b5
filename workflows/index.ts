import { patched } from '@temporalio/workflow';
import type { TaskResult } from '../contract/index.js';
import type { Handover } from './handover.js';
import { reviewLoop as runFormat1 } from './migrations/format-1/frozen.js';
import { FORMAT_2 } from './migrations/format-1/wake.js';
import { runLoop } from './review-loop.js';

export { deliverNotification } from './deliver-notification.js';
export { landWork } from './landing-line.js';
export { pollForge } from './poll-forge.js';
export { showEnding } from './pull-request-updater.js';
export { reopenTask } from './reopen-task.js';

/** A run that 0.1 began is replayed by 0.1's code, which then hands the task over to a run of today's. */
export function reviewLoop(input: unknown, handover?: Handover): Promise<TaskResult> {
  return patched(FORMAT_2) ? runLoop(input, handover) : runFormat1(input, handover);
}
