import type { DecisionName, Hold, HoldReason, TaskState } from '../contract/index.js';
import { isResumable, ownersOf } from '../contract/index.js';
import { describeUnpassedChecks } from './phrases.js';
import { oneLine } from './shortening.js';
import { commandOf, shortCommit } from './words.js';

export interface Choice {
  signal: DecisionName;
  effect: string;
  command: string;
  /** The signal's payload, for Temporal UI and CLI. */
  payload: Record<string, unknown>;
}

type Offer = [signal: DecisionName, effect: string, flags?: string, fields?: Record<string, unknown>];

const saying = (signal: DecisionName, effect: string, comment: string): Offer => [
  signal,
  effect,
  ` -m "${comment}"`,
  { comment },
];

/** What a person can do next, the likeliest first. */
export function choicesOf(state: TaskState): Choice[] {
  const { id, hold } = state;
  const by = hold?.assignees[0] ?? ownersOf(state)[0];
  if (!by && state.status !== 'approved') return [];
  return (hold ? offersInHold(state, hold) : otherOffers(state)).map(([signal, effect, flags = '', fields = {}]) => ({
    signal,
    effect,
    command: `lastword ${commandOf(signal)} ${id}${hold ? ` --hold ${hold.number}` : ''}${flags}`,
    payload: { by: by ?? 'you', ...(hold && { hold: hold.number }), ...fields },
  }));
}

function otherOffers(state: TaskState): Offer[] {
  if (state.status === 'running')
    return [
      saying('comment', 'Tell the agents something', 'what they should know'),
      ['pause', 'Hold it after this step'],
    ];
  if (state.status === 'merged' || !state.commit) return [];
  const canLand = state.status === 'approved' && state.change.files > 0 && state.baseBranch;
  return [
    ...(canLand ? [['land', `Put it on ${oneLine(state.baseBranch ?? '')}`] satisfies Offer] : []),
    ...(ownersOf(state).length > 0 ? [saying('reopen', 'Have it go on', 'what to change')] : []),
  ];
}

function offersInHold(state: TaskState, { reason }: Hold): Offer[] {
  const sendBack = saying(
    'requestChanges',
    reason === 'plan' ? 'Have the plan revised' : 'Send it back',
    'what to change',
  );
  // Work that a review still rejects, or that an agent never got to, should not be passed by habit.
  const isDoubtful = reason === 'cap' || reason === 'exhausted' || reason === 'agent_failed';
  const approve = approveOffer(state, reason);
  return [
    ...(isResumable(reason) ? [resumeOffer(reason)] : []),
    ...(isDoubtful ? [sendBack, approve] : [approve, sendBack]),
    ['rescope', 'Change the request', ' -m "the new request"', { request: 'the new request' }],
    ['reassign', 'Hand it to someone else', ' --to someone', { to: 'someone' }],
    ['reject', 'End it, keeping the branch'],
  ];
}

function resumeOffer(reason: HoldReason): Offer {
  if (reason === 'blocked') return saying('resume', 'Answer, or say that it is mended', 'your answer');
  const effects: Partial<Record<HoldReason, string>> = {
    agent_failed: 'Try the same agent again',
    budget: 'Renew the budget, and go on',
    paused: 'Go on',
    conflict: 'Have the worker resolve it',
  };
  return ['resume', effects[reason] ?? 'Take the step again'];
}

function approveOffer({ change, moved, checks, policy }: TaskState, reason: HoldReason): Offer {
  if (reason === 'plan') return ['approve', 'Build this plan (or yours, with --spec)'];
  if (moved.branch) {
    const commit = shortCommit(moved.branch);
    return ['approve', 'Pass this stage, with the branch as it is now', ` --commit ${commit}`, { commit }];
  }
  if (change.files === 0) return saying('approve', 'Agree that nothing needs changing', 'why');
  const waived = describeUnpassedChecks(checks.status);
  if (waived) return ['approve', `Pass this stage${policy.land ? ', and let it land' : ''}, although ${waived}`];
  return ['approve', reason === 'dispute' ? 'Side with the worker' : 'Pass this stage as it is'];
}
