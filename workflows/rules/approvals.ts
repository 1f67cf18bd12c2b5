import type { BranchStatus, Decision, Position, Revision, Synced } from '../../contract/index.js';
import { shortCommit } from '../../text/index.js';
import { lacksPassingChecks, startChecks } from './checks.js';
import { adoptCommit, endAsMerged, isEmpty } from './commits.js';
import { overruleFindings } from './findings.js';
import { judge } from './judging.js';
import { takeUpConfiguration } from './recipe.js';
import { passStage, pendingStage } from './stages.js';
import type { Approval } from './step.js';
import type { Task } from './task.js';
import { update } from './task.js';

const isApprovalOf = ({ commit }: Decision<'approve'>, revision: Revision): boolean =>
  commit === undefined || revision.commit.startsWith(commit);

/** An approval is what lets a withheld commit onto the branch, and it cannot count unless that succeeds. */
export function positionToVerify({ position }: Task, approval: Decision<'approve'>): Position {
  return { ...position, withheld: position.withheld && !isApprovalOf(approval, position.head) };
}

/** What the branch, as it now stands, has against an approval. */
export function objectionToApproval(
  { position }: Task,
  approval: Decision<'approve'>,
  branch: BranchStatus,
): string | undefined {
  if (branch.kind === 'stuck') return branch.detail;
  if (branch.kind === 'merged') return undefined;
  if (branch.kind === 'overtaken') return 'the work that the task started from has reached the base branch';
  const { head, base } = branch.kind === 'current' ? position : branch;
  const tip = shortCommit(head.commit);
  if (approval.commit === undefined && branch.kind !== 'current')
    return `the branch has moved to ${tip} since the hold opened; to approve that, name it as the commit (--commit ${tip})`;
  if (!isApprovalOf(approval, head)) return `the branch is at ${tip}, not at ${approval.commit}`;
  if (head.markers.length > 0) return `conflict markers are left in ${head.markers.join(', ')}`;
  if (head.tree === base.tree && !approval.comment) return 'the commit changes nothing; approving that needs a comment';
  return undefined;
}

/** A person can waive checks that failed or never ran. Their own commit, or a changed recipe, is checked first. */
export function approve(before: Task, given: Omit<Approval, 'stage'>, synced: Synced): Task {
  const approval = { ...given, stage: pendingStage(before)?.name ?? null };
  const { branch, configured } = synced;
  if (branch.kind === 'merged') return endAsMerged(before, branch.commit);
  const moved = branch.kind === 'moved' || branch.kind === 'diverged';
  const current = configured ? takeUpConfiguration(before, configured) : before;
  const task = update(moved ? adoptCommit(current, branch) : current, {
    position: { withheld: false },
    ladder: { decidingStage: approval.stage },
  });
  const passIsStale = !lacksPassingChecks(before) && lacksPassingChecks(task);
  return moved || passIsStale ? startChecks(task, { kind: 'check', approval }) : approveAsPerson(task, approval);
}

export function approveAsPerson(before: Task, { by, stage }: Approval): Task {
  // With no change there is nothing for an agent or CI to judge.
  const skipped = before.terms.policy.stages.filter(
    ({ name, approvers }) => !approvers && name !== stage && isEmpty(before),
  );
  const task = [...(stage ? [stage] : []), ...skipped.map(({ name }) => name)].reduce(
    (passed, name) => passStage(passed, { stage: name, kind: 'person', by: [by] }),
    stage ? overruleFindings(before, stage) : before,
  );
  const { head, approvedCommit } = task.position;
  return judge(
    update(task, {
      ladder: {
        waived: { commit: head.commit, checks: lacksPassingChecks(task) },
        startOver: false,
      },
      position: { approvedCommit: head.protectedPaths.length > 0 ? head.commit : approvedCommit },
    }),
  );
}
