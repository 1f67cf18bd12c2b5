import { Context } from '@temporalio/activity';
import { accepts } from '../client/receipts.js';
import { upgradeState } from '../client/upgrade.js';
import type { Comment, Hold, Recalled, Remark, Reopening, TaskEvent, TaskMemo } from '../contract/index.js';
import { hasEnded, quickQueueOf } from '../contract/index.js';
import type { Job } from '../project/settings.js';
import { commentsAfter, describeStillOpen } from '../text/index.js';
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

  const memory = new Memory();
  for await (const event of handle.events({ follow: false })) {
    if (accepts(event, decision)) return { kind: 'repeat' };
    memory.add(event);
  }
  if (!result) return refused(describeStillOpen(decision.signal));
  const { events, ...state } = result;
  if (!state.commit) return refused('the task never started; start a new one');
  const { runId, memo, taskQueue } = await reader.describe();
  if (quickQueueOf(taskQueue) !== Context.current().info.taskQueue)
    return refused(`the task belongs to the task queue ${taskQueue}`);

  const { inputHash, summary }: TaskMemo = memo ?? {};
  const findings = lastFindingIn([...state.findings, ...state.followUps], memory.counts.findings);
  const counts = { ...memory.counts, findings, workerRuns: summary?.rounds ?? 0 };
  const configured = await readConfiguration(job);
  return await orStuck(job, async () => {
    const position = await restorePosition(job, state, memory.commits);
    return {
      kind: 'past',
      runId,
      inputHash,
      state,
      events,
      comments: [...memory.comments],
      isPlanApproved: memory.isPlanApproved,
      counts,
      position,
      configured,
    };
  });
}

/** What the events know that the result does not. */
class Memory {
  comments: readonly Comment[] = [];
  readonly commits: string[] = [];
  readonly counts = { holds: 0, tries: 0, findings: 0 };
  isPlanApproved = false;
  private hold?: Hold;

  add(event: TaskEvent): void {
    const { counts } = this;
    if (event.type === 'hold.opened') [this.hold, counts.holds] = [event.hold, event.hold.number];
    if (event.type === 'run.started') counts.tries = event.run;
    if (event.type === 'commit' && event.change.files > 0) this.commits.push(event.commit);
    if (event.type === 'review') counts.findings = lastFindingIn(event.findings, counts.findings);
    if (event.type === 'phase') this.isPlanApproved = true;
    if (event.type !== 'decision.accepted') return;
    if (event.signal === 'rescope') this.isPlanApproved = false;
    if (event.signal === 'approve' && this.hold?.reason === 'plan') this.isPlanApproved = true;
    this.comments = commentsAfter(this.comments, event, event.hold === this.hold?.number ? this.hold : undefined);
  }
}

function lastFindingIn(remarks: Remark[], least: number): number {
  return Math.max(least, ...remarks.map(({ id }) => Number(id.slice(1))));
}
