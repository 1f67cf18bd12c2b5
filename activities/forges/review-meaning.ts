import { approversOf, hasEnded, isAmong, isUnpassed, ownersOf, type TaskState } from '../../contract/index.js';
import { type ForgeSettings, userOf } from '../../project/forge/settings.js';
import { shortCommit } from '../../text/index.js';
import type { ForgeReview } from './types.js';

// What a review on the forge means to a task. The task's own rules then judge who may send that.

export type ReviewMeaning =
  | { kind: 'send'; signal: 'approve'; by: string; hold: number; commit: string }
  | { kind: 'send'; signal: 'requestChanges'; by: string; hold: number }
  | { kind: 'send'; signal: 'comment' | 'reopen'; by: string }
  | { kind: 'refuse'; why: string }
  /** It may count at a later hold. `tooEarlyFor`: the open hold, which its author could decide by approving again. */
  | { kind: 'keep'; tooEarlyFor?: number }
  | { kind: 'nothing' };

export interface Circumstances {
  state: TaskState;
  /** The pull request's last commit. */
  head: string;
  mayWrite: boolean;
  people: ForgeSettings['people'];
}

/** Each person's last word, with requested changes before approvals. */
export function standingVerdicts(reviews: ForgeReview[]): ForgeReview[] {
  const verdicts = reviews.filter(({ verdict }) => verdict !== 'comment');
  return [...new Map(verdicts.map((review) => [review.author, review])).values()]
    .filter(({ isDismissed }) => !isDismissed)
    .sort((a, b) => Number(a.verdict === 'approve') - Number(b.verdict === 'approve'));
}

export function meaningOfReview(review: ForgeReview, { state, head, mayWrite, people }: Circumstances): ReviewMeaning {
  const { hold, status, policy } = state;
  const approves = review.verdict === 'approve';
  // A forge's times are cut to whole seconds.
  const isBefore = (time: string | null): boolean => !!time && review.atMs + 1000 <= Date.parse(time);
  if (status === 'merged') return { kind: 'nothing' };
  if (hasEnded(status) && (approves || (status !== 'approved' && isBefore(state.endedAt)))) return { kind: 'nothing' };
  if (!mayWrite) return { kind: 'refuse', why: 'only someone who may write to the repository can decide' };
  if (review.commit === null) return { kind: 'refuse', why: 'it was given before the branch was force-pushed' };
  if (review.commit !== head) return refuseAsOlder(review.commit, head);

  const owners = ownersOf(state);
  const approvers = policy.stages
    .filter(({ name }) => !state.passes.some(({ stage, commit }) => stage === name && commit === head))
    .flatMap((stage) => stage.approvers ?? []);
  const by = userOf({ people }, review.author, [...(hold?.assignees ?? []), ...owners, ...approvers]);
  if (hasEnded(status)) return state.endedAt ? { kind: 'send', signal: 'reopen', by } : { kind: 'keep' };
  if (!hold) return !approves && isAmong(owners, by) ? { kind: 'send', signal: 'comment', by } : { kind: 'keep' };

  const isEarlierRound = head !== hold.commit && state.history.some(({ commit }) => commit === head);
  if (isEarlierRound) return refuseAsOlder(head, hold.commit);
  if (!isAmong(hold.assignees, by) && isAmong(approvers, by)) return { kind: 'keep' };
  if (!approves) return { kind: 'send', signal: 'requestChanges', by, hold: hold.number };
  if (hold.reason === 'plan') return { kind: 'keep' };
  // What an approval overrules, the reviewer must have been able to see.
  const overrules = hold.reason !== 'approval' || isUnpassed(state.checks.status);
  if (overrules && isBefore(hold.since))
    return { kind: 'keep', tooEarlyFor: isAmong(hold.assignees, by) ? hold.number : undefined };
  return { kind: 'send', signal: 'approve', by, hold: hold.number, commit: head };
}

/** Whether its author is one of the task's owners or approvers. */
export function isByDecider({ author }: ForgeReview, state: TaskState, people: ForgeSettings['people']): boolean {
  const deciders = [...ownersOf(state), ...approversOf(state.policy)];
  return isAmong(deciders, userOf({ people }, author, deciders));
}

function refuseAsOlder(given: string, latest: string): ReviewMeaning {
  return {
    kind: 'refuse',
    why: `it was given on ${shortCommit(given)}, and the latest commit is ${shortCommit(latest)}`,
  };
}
