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
import { z } from 'zod';
import type { Landing, LandingResult } from '../contract/index.js';
import { taskIdSchema } from '../contract/index.js';
import { escapeMarkdown } from '../text/index.js';
import { onEverySignal } from './listen.js';
import { quick } from './proxies.js';

// A landing is a child workflow whose id names the base branch. Temporal runs one workflow of an id at a time, so that
// is the lock, for all workers and hosts. It only saves checks from being wasted: the base moves by compare-and-swap.
// Those who wait give it their ids, and that list is handed on from each task to the next.

const WAITING = 'waitingToLand';
export const YOUR_TURN = 'yourTurnToLand';

/** In case the list is lost with a workflow that was terminated. */
const LOOK_AGAIN = '1m';

const taskIdsSchema = z.array(taskIdSchema).catch([]);

export async function landWork(
  landing: Landing,
  behind: string[],
): Promise<{ result: LandingResult; behind: string[] }> {
  const waiting = new Set(behind);
  onEverySignal((name, ids) => {
    if (name === WAITING) for (const id of taskIdsSchema.parse(ids)) waiting.add(id);
  });
  const result = await quick(`land ${landing.position.taskId}`, { mustEnd: true }).land(landing);
  return { result, behind: [...waiting] };
}

/** A task's place in the line to land. */
export class LandingLine {
  private isInLine = false;
  private isCalled = false;
  /** The tasks that this one has to call next. */
  private behind: string[] = [];

  call(behind: unknown): void {
    this.isCalled = true;
    this.behind.push(...taskIdsSchema.parse(behind));
    if (!this.isInLine) this.callNext();
  }

  async land(landing: Landing): Promise<LandingResult> {
    const workflowId = `landing:${workflowInfo().taskQueue}:${landing.position.baseBranch}`;
    this.isInLine = true;
    try {
      for (;;) {
        const result = await this.tryToLand(workflowId, landing);
        if (result) return result;
        await this.waitBehind(workflowId);
      }
    } finally {
      this.isInLine = false;
      this.callNext();
    }
  }

  private async tryToLand(workflowId: string, landing: Landing): Promise<LandingResult | undefined> {
    const { taskId } = landing.position;
    try {
      const { result, behind } = await executeChild(landWork, {
        workflowId,
        args: [landing, [...this.behind]],
        parentClosePolicy: ParentClosePolicy.REQUEST_CANCEL,
        staticSummary: escapeMarkdown(`land ${taskId}`),
      });
      this.behind = [...new Set([...behind, ...this.behind])].filter((id) => id !== taskId);
      return result;
    } catch (error) {
      if (error instanceof WorkflowExecutionAlreadyStartedError) return undefined;
      throw error;
    }
  }

  private async waitBehind(workflowId: string): Promise<void> {
    this.isCalled = false;
    const told = [...this.behind];
    try {
      await getExternalWorkflowHandle(workflowId).signal(WAITING, [workflowInfo().workflowId, ...told]);
    } catch (error) {
      if (isCancellation(error)) throw error;
      // That landing has just ended.
      return;
    }
    this.behind = this.behind.slice(told.length);
    await condition(() => this.isCalled, LOOK_AGAIN, { summary: 'wait for the landing ahead' });
  }

  /** It does not hold up this task's next step. */
  private callNext(): void {
    const line = this.behind.splice(0);
    void CancellationScope.nonCancellable(async () => {
      for (let next = line.shift(); next; next = line.shift()) {
        try {
          return await getExternalWorkflowHandle(next).signal(YOUR_TURN, [...line]);
        } catch {
          // It has ended meanwhile.
        }
      }
    });
  }
}
