import type { PersonsWork, Revision, Snapshot, Work, WorkerReply } from '../../contract/index.js';
import { LIMITS, wordingAfter } from '../../contract/index.js';
import { listed, shortCommit } from '../../text/index.js';
import { checksStatus, owesChecks } from './checks.js';
import { emit, goTo, leaveHold, roundOf } from './flow.js';
import { isPending } from './stages.js';
import type { Ending } from './step.js';
import type { Task } from './task.js';
import { newLastRun, newUpstream, update } from './task.js';

export function isEmpty({ position }: Task): boolean {
  return position.head.tree === position.base.tree;
}

function recordCommit(task: Task, head: Snapshot, author: 'worker' | 'person', summary = ''): Task {
  const { position, ladder } = task;
  const { commit, change } = head;
  const isNew = head.tree !== position.base.tree && !position.commits.includes(commit);
  const commits = isNew ? [...position.commits, commit].slice(-LIMITS.keptCommits) : position.commits;
  const recorded = update(task, {
    position: { head, commits },
    upstream: { ...newUpstream(), baseStatus: task.upstream.baseStatus },
    ladder: { startOver: false, decidingStage: null, unchangedSinceRequest: head.tree === ladder.changesAskedAt },
  });
  const previous = position.head.commit;
  return emit(recorded, { type: 'commit', ...roundOf(task), author, commit, previous, change, summary });
}

/** Against a new base, a commit that was reviewed before would seem to undo all that the base has gained. */
export function withBase(task: Task, base: Revision): Task {
  if (base.commit === task.position.base.commit) return task;
  return update(task, {
    position: { base, foundation: null },
    review: { seen: [] },
    ladder: { roundStart: base.commit },
  });
}

export function recordWork(before: Task, { head, leftOut, ignoredFiles, merged }: Work, reply: WorkerReply): Task {
  const task = merged ? update(withBase(before, merged.base), { position: merged }) : before;
  const { position } = task;
  const withheld = head.commit === position.head.commit ? position.withheld : head.protectedPaths.length > 0;
  const recorded = update(task, {
    position: { withheld },
    spec: { wording: wordingAfter(task.spec.wording, reply) },
    lastRun: { summary: reply.summary || null, leftOut, ignoredFiles },
  });
  return recordCommit(recorded, head, 'worker', reply.summary);
}

/** Builds on what a person left on the branch. */
export function adoptCommit(task: Task, { head, base }: PersonsWork): Task {
  const adopted = update(withBase(task, base), {
    position: { withheld: false, seenTip: head.commit },
    // To start from another task's work now would drop this commit.
    terms: { awaits: null },
    lastRun: newLastRun(task.lastRun.summary),
  });
  return recordCommit(adopted, head, 'person');
}

export function mergedEnding(task: Task, commit: string): Ending {
  const reached = `The commit ${shortCommit(commit)} has reached ${task.position.baseBranch}`;
  const open = stillOpen(task, commit);
  const outcome =
    open.length > 0 ? `${reached} before it was approved. Still open: ${open.join('; ')}.` : `${reached}.`;
  return { status: 'merged', outcome };
}

function stillOpen(task: Task, commit: string): string[] {
  const { head, commits } = task.position;
  const stages = task.terms.policy.stages.filter((stage) => commit !== head.commit || isPending(task, stage));
  const ids = task.review.findings.map(({ id }) => id);
  return [
    commit === head.commit &&
      task.ladder.waived?.commit !== commit &&
      owesChecks(task) &&
      `its checks ${checksStatus(task) === 'failed' ? 'failed' : 'had not run'}`,
    stages.length > 0 && `the ${stages.length > 1 ? 'stages' : 'stage'} ${stages.map(({ name }) => name).join(', ')}`,
    ids.length > 0 && `the ${ids.length > 1 ? 'findings' : 'finding'} ${listed(ids).join(', ')}`,
    commit !== head.commit && commits.includes(commit) && `the later commit ${shortCommit(head.commit)}`,
  ].filter((part) => part !== false);
}

export function endAsMerged(task: Task, commit: string): Task {
  const removeBranch = task.terms.lands && commit === task.position.head.commit;
  return goTo(leaveHold(task), { kind: 'finish', ...mergedEnding(task, commit), removeBranch });
}
