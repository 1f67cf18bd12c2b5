import type { Decision, Hold, News } from '../../contract/index.js';
import { shortCommit } from '../../text/index.js';
import { adoptCommit, endAsMerged } from './commits.js';
import { goTo } from './flow.js';
import { approveAsPerson } from './judging.js';
import { stageName } from './stages.js';
import type { Task } from './task.js';

/** What the branch, as it now stands, has against an approval. */
export function objectionToApproval(
  { position }: Task,
  { commit, comment }: Decision<'approve'>,
  news: News | null,
): string | undefined {
  if (news?.kind === 'stuck') return news.detail;
  if (news?.kind === 'merged') return undefined;
  const { head, base } = news ?? position;
  const tip = shortCommit(head.commit);
  if (commit === undefined && news)
    return `the branch has moved to ${tip} since the hold opened; to approve that, name it as the commit (--commit ${tip})`;
  if (commit !== undefined && !head.commit.startsWith(commit)) return `the branch is at ${tip}, not at ${commit}`;
  if (head.tree === base.tree && !comment) return 'the commit changes nothing; approving that needs a comment';
  return undefined;
}

/** A person's own commit is checked before their approval of it counts. */
export function approve(task: Task, by: string, hold: Hold, news: News | null): Task {
  if (news?.kind === 'merged') return endAsMerged(task, news.commit);
  if (news?.kind !== 'ahead' && news?.kind !== 'diverged') return approveAsPerson(task, by);
  const adopted = { ...adoptCommit(task, news), decidingStage: stageName(task) };
  return task.hasChecks
    ? goTo(adopted, { kind: 'check', approval: { by, reason: hold.reason } })
    : approveAsPerson(adopted, by);
}
