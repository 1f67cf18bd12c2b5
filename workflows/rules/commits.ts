import { LIMITS, type Revision, type Snapshot } from '../../contract/index.js';
import { shortCommit } from '../../text/index.js';
import { emit, end } from './flow.js';
import type { Ending, Task } from './task.js';

export function recordCommit(task: Task, head: Snapshot, author: 'worker' | 'person', summary = ''): Task {
  const { position, round, phase } = task;
  const isNew = head.tree !== position.base.tree && !position.commits.includes(head.commit);
  const commits = isNew ? [...position.commits, head.commit].slice(-LIMITS.keptCommits) : position.commits;
  return emit(
    {
      ...task,
      startOver: false,
      decidingStage: null,
      unchangedSinceRequest: head.tree === task.changesAskedAt,
      position: { ...position, head, commits },
    },
    {
      type: 'commit',
      round,
      phase,
      author,
      commit: head.commit,
      previous: position.head.commit,
      change: head.change,
      summary,
    },
  );
}

/** Builds on a person's commit. If they merged the base branch in, the base moves with it. */
export function adoptCommit(task: Task, { head, base }: { head: Snapshot; base: Revision }): Task {
  // Against a new base, a commit that was reviewed before would seem to undo all that the base has gained.
  const seen = base.commit === task.position.base.commit ? task.seen : [];
  return recordCommit({ ...task, seen, position: { ...task.position, base } }, head, 'person');
}

export function mergedEnding({ position }: Task, commit: string): Ending {
  return { status: 'merged', outcome: `The commit ${shortCommit(commit)} has reached ${position.baseBranch}.` };
}

export function endAsMerged(task: Task, commit: string): Task {
  const { status, outcome } = mergedEnding(task, commit);
  return end(task, status, outcome);
}
