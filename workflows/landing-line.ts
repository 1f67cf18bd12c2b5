import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import {
  CancellationScope,
  condition,
  executeChild,
  getExternalWorkflowHandle,
  isCancellation,
  ParentClosePolicy,
  workflowInfo,
} from '@temporalio/workflow';
import type { Landing, LandingResult } from '../contract/index.js';
import { escapeMarkdown } from '../text/index.js';
import { onEverySignal } from './listen.js';
import { quick } from './proxies.js';

// A landing is a child workflow whose id names the base branch. Temporal runs one workflow of an id at a time, so that
// is the lock, for all workers and hosts. It only saves checks from being wasted: the base moves by compare-and-swap.

const WAITING = 'waitingToLand';
export const YOUR_TURN = 'yourTurnToLand';

/** In case the landing ahead is terminated, and tells nobody. */
const LOOK_AGAIN = '1m';

export async function landWork(landing: Landing): Promise<LandingResult> {
  const waiting: string[] = [];
  onEverySignal((name, taskId) => name === WAITING && typeof taskId === 'string' && waiting.push(taskId));
  try {
    return await quick(`land ${landing.position.taskId}`, { mustEnd: true }).land(landing);
  } finally {
    await CancellationScope.nonCancellable(async () => {
      // A task may have ended meanwhile.
      while (waiting.length > 0)
        await Promise.allSettled(waiting.splice(0).map((id) => getExternalWorkflowHandle(id).signal(YOUR_TURN)));
    });
  }
}

/** A task's side of that. */
export class LandingLine {
  private isCalled = false;

  call(): void {
    this.isCalled = true;
  }

  async land(landing: Landing): Promise<LandingResult> {
    const { taskId, baseBranch } = landing.position;
    const workflowId = `landing:${workflowInfo().taskQueue}:${baseBranch}`;
    for (;;) {
      try {
        return await executeChild(landWork, {
          workflowId,
          args: [landing],
          parentClosePolicy: ParentClosePolicy.REQUEST_CANCEL,
          staticSummary: escapeMarkdown(`land ${taskId}`),
        });
      } catch (error) {
        if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
      }
      this.isCalled = false;
      try {
        await getExternalWorkflowHandle(workflowId).signal(WAITING, taskId);
      } catch (error) {
        if (isCancellation(error)) throw error;
        // It has just ended.
        continue;
      }
      await condition(() => this.isCalled, LOOK_AGAIN, { summary: `wait to land on ${baseBranch}` });
    }
  }
}
