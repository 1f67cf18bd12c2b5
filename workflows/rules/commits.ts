import { LIMITS, type Revision, type Snapshot, shortCommit } from '../contract/index.js';
import { emit, end } from './flow.js';
import type { Task } from './task.js';

export function recordCommit(task: Task, head: Snapshot, author: 'worker' | 'person', summary = ''): Task {
  const { position, round, phase } = task;
  const isNew = head.tree !== position.base.tree && !position.commits.includes(head.commit);
  const commits = isNew ? [...position.commits, head.commit].slice(-LIMITS.keptCommits) : position.commits;
  return emit(
    { ...task, startOver: false, position: { ...position, head, commits } },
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
  return recordCommit({ ...task, position: { ...task.position, base } }, head, 'person');
}

export function endAsMerged(task: Task, commit: string): Task {
  return end(task, 'merged', `The commit ${shortCommit(commit)} has reached ${task.position.baseBranch}.`);
}
