import { Context } from '@temporalio/activity';
import { eventsAfter } from '../client/events.js';
import { accepts } from '../client/receipts.js';
import { upgradeState } from '../client/upgrade.js';
import type { Recalled, Reopening, TaskMemo } from '../contract/index.js';
import { hasEnded, quickQueueOf } from '../contract/index.js';
import type { Job } from '../project/settings.js';
import { describeStillOpen } from '../text/index.js';
import { memoryOfFormat1 } from '../workflows/migrations/format-1/memory.js';
import { orStuck } from './job.js';
import { handleOf, readerOf, standingOf } from './other-tasks.js';
import { readConfiguration } from './read-configuration.js';
import { restorePosition } from './workspace/branch/restore.js';

/** Reads a finished task from Temporal and git, for a new run of it. */
export async function recall(job: Job, taskId: string, decision: Reopening & { requestId: string }): Promise<Recalled> {
  const refused = (reason: string): Recalled => ({ kind: 'refused', reason });
  const [reader, handle] = [readerOf(taskId), handleOf(taskId)];
  const standing = await standingOf(taskId);
  if (!standing || standing === 'aborted')
    return refused(standing ? 'the task was stopped in Temporal, and has no result' : 'there is no such task');
  // A verdict shows a moment before its workflow ends.
  const { status } = standing === 'open' ? await handle.state() : standing;
  const result = hasEnded(status) ? upgradeState(await reader.result()) : undefined;

  const allEvents = await eventsAfter(handle, 0);
  if (allEvents.some((event) => accepts(event, decision))) return { kind: 'repeat' };
  if (!result) return refused(describeStillOpen(decision.signal));
  const { events, memory, ...state } = result;
  if (!state.commit) return refused('the task never started; start a new one');
  const { runId, memo, taskQueue } = await reader.describe();
  if (quickQueueOf(taskQueue) !== Context.current().info.taskQueue)
    return refused(`the task belongs to the task queue ${taskQueue}`);

  const taskMemo: TaskMemo = memo ?? {};
  const { commits, ...remembered } = memory ?? memoryOfFormat1(state, allEvents, taskMemo);
  const configured = await readConfiguration(job);
  return await orStuck(job, async () => {
    const position = await restorePosition(job, state, commits);
    return { kind: 'past', runId, inputHash: taskMemo.inputHash, state, events, ...remembered, position, configured };
  });
}
