import { ApplicationFailure } from '@temporalio/common';
import type { Activities, Position, TaskState } from '../../../contract/index.js';

/** The frozen workflow takes this failure as its cue to hand the step over. */
function decline(): Promise<never> {
  const message = 'lastword 0.1 scheduled this step. The task takes it in its next run.';
  return Promise.reject(ApplicationFailure.nonRetryable(message, 'Format1Step'));
}

const isOld = (position: Position): boolean => position.recipe === undefined;

/** Today's activities, for queues in which format 1's calls may still wait. */
export function withFormat1Calls(
  { slow, quick }: Activities,
  upgradeState: (state: TaskState) => TaskState,
): Activities {
  return {
    slow: {
      runAgent: (brief) => (isOld(brief.position) ? decline() : slow.runAgent(brief)),
      runChecks: (place) => (isOld(place.position) ? decline() : slow.runChecks(place)),
    },
    quick: {
      ...quick,
      prepare: (start) => (typeof start === 'string' ? decline() : quick.prepare(start)),
      syncBranch: (position) => (isOld(position) ? decline() : quick.syncBranch(position)),
      finish: (position, fate) => (isOld(position) ? decline() : quick.finish(position, fate)),
      notify: (notification, only) => quick.notify({ ...notification, state: upgradeState(notification.state) }, only),
    },
  };
}
