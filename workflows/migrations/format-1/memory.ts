import type { Comment, Hold, TaskEvent, TaskMemo, TaskMemory, TaskState } from '../../../contract/index.js';
import { commentsAfter } from '../../../text/index.js';

/** A result of 0.1 has no memory, but its events tell the same. */
export function memoryOfFormat1(state: TaskState, events: TaskEvent[], { summary }: TaskMemo): TaskMemory {
  const commits: string[] = [];
  const remarks = [...state.findings, ...state.followUps];
  let comments: readonly Comment[] = [];
  let hold: Hold | undefined;
  let tries = 0;
  for (const event of events) {
    if (event.type === 'hold.opened') hold = event.hold;
    if (event.type === 'run.started') tries = event.run;
    if (event.type === 'commit' && event.change.files > 0) commits.push(event.commit);
    if (event.type === 'review') remarks.push(...event.findings);
    if (event.type === 'decision.accepted')
      comments = commentsAfter(comments, event, event.hold === hold?.number ? hold : undefined);
  }
  const findings = remarks.reduce((last, { id }) => Math.max(last, Number(id.slice(1))), 0);
  const counts = { holds: hold?.number ?? 0, tries, workerRuns: summary?.rounds ?? 0, findings };
  return { comments, commits, isPlanApproved: true, counts };
}
