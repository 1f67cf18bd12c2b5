import type { PersonsWork, Snapshot, Work } from '../../contract/index.js';
import { LIMITS } from '../../contract/index.js';
import { shortCommit } from '../../text/index.js';
import { emit, end } from './flow.js';
import type { Ending } from './step.js';
import type { Task } from './task.js';
import { newLastRun, update } from './task.js';

export function isEmpty({ position }: Task): boolean {
  return position.head.tree === position.base.tree;
}

function recordCommit(task: Task, head: Snapshot, author: 'worker' | 'person', summary = ''): Task {
  const { position, ladder } = task;
  const isNew = head.tree !== position.base.tree && !position.commits.includes(head.commit);
  const commits = isNew ? [...position.commits, head.commit].slice(-LIMITS.keptCommits) : position.commits;
  const recorded = update(task, {
    position: { head, commits },
    ladder: { startOver: false, decidingStage: null, unchangedSinceRequest: head.tree === ladder.changesAskedAt },
  });
  const { round, phase } = ladder;
  const { commit, change } = head;
  const previous = position.head.commit;
  return emit(recorded, { type: 'commit', round, phase, author, commit, previous, change, summary });
}

export function recordWork(task: Task, { head, leftOut, ignoredFiles }: Work, summary: string): Task {
  const { position } = task;
  const withheld = head.commit === position.head.commit ? position.withheld : head.protectedPaths.length > 0;
  const lastRun = { summary: summary || null, leftOut, ignoredFiles };
  return recordCommit(update(task, { position: { withheld }, lastRun }), head, 'worker', summary);
}

/** Builds on what a person left on the branch. */
export function adoptCommit(task: Task, { head, base }: PersonsWork): Task {
  // Against a new base, a commit that was reviewed before would seem to undo all that the base has gained.
  const seen = base.commit === task.position.base.commit ? task.review.seen : [];
  const adopted = update(task, {
    position: { base, withheld: false, seenTip: head.commit },
    review: { seen },
    lastRun: newLastRun(task.lastRun.summary),
  });
  return recordCommit(adopted, head, 'person');
}

export function mergedEnding({ position }: Task, commit: string): Ending {
  return { status: 'merged', outcome: `The commit ${shortCommit(commit)} has reached ${position.baseBranch}.` };
}

export function endAsMerged(task: Task, commit: string): Task {
  const { status, outcome } = mergedEnding(task, commit);
  return end(task, status, outcome);
}
