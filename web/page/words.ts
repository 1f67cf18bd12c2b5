import type { DecisionName, HoldReason, Phase, Review, Status, Usage } from '../../contract/index.js';
import { PHASE_NAMES } from '../../text/phrases.js';

export type Tone = 'plain' | 'busy' | 'warn' | 'good' | 'bad' | 'done';

export const STATUSES: Record<Status, { label: string; tone: Tone }> = {
  waiting: { label: 'Waiting', tone: 'warn' },
  running: { label: 'Running', tone: 'busy' },
  approved: { label: 'Approved', tone: 'good' },
  merged: { label: 'Merged', tone: 'done' },
  needs_work: { label: 'Needs work', tone: 'bad' },
  rejected: { label: 'Rejected', tone: 'bad' },
  failed: { label: 'Failed', tone: 'bad' },
  closed: { label: 'Closed', tone: 'plain' },
};

const capitalised = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1)}`;

export const sentence = (text: string): string => capitalised(text).replace(/([^.?!])$/, '$1.');

export const phaseLabel = (phase: Phase): string => capitalised(PHASE_NAMES[phase]);

export const PHASE_LABELS = (Object.keys(PHASE_NAMES) as Phase[]).map((phase): [Phase, string] => [
  phase,
  phaseLabel(phase),
]);

export const roundTitle = ({ round, phase }: { round: number; phase: Phase }): string =>
  `Round ${round}: ${phaseLabel(phase)}`;

/** A label for lists, and a headline for someone who has never seen lastword. */
export const REASONS: Record<HoldReason, { label: string; headline: string }> = {
  approval: { label: 'Sign-off', headline: 'The work is ready for a sign-off' },
  plan: { label: 'Plan', headline: 'The plan needs approval before work starts' },
  blocked: { label: 'Blocked', headline: 'The task cannot go on without help' },
  dispute: { label: 'Dispute', headline: 'The worker and the reviewer disagree' },
  cap: { label: 'Keeps being rejected', headline: 'The work keeps being rejected' },
  exhausted: { label: 'Out of rounds', headline: 'The agents ran out of rounds' },
  budget: { label: 'Over budget', headline: 'The budget is spent' },
  agent_failed: { label: 'Step failed', headline: 'A step could not be run' },
  paused: { label: 'Paused', headline: 'The task is paused' },
  conflict: { label: 'Conflict', headline: 'The work conflicts with the base branch' },
};

interface DecisionWords {
  label: string;
  did: string;
  tone: Tone;
  /** The label of its comment, if it needs one. */
  needs?: string;
}

export const DECISIONS: Record<DecisionName, DecisionWords> = {
  approve: { label: 'Approve', did: 'approved', tone: 'good' },
  requestChanges: { label: 'Request changes', did: 'requested changes', tone: 'busy', needs: 'What to change' },
  resume: { label: 'Resume', did: 'resumed it', tone: 'busy' },
  rescope: { label: 'Rescope', did: 'changed the request', tone: 'busy' },
  reassign: { label: 'Reassign', did: 'reassigned it', tone: 'busy' },
  reject: { label: 'Reject', did: 'rejected it', tone: 'bad' },
  close: { label: 'Close', did: 'closed it', tone: 'bad' },
  comment: { label: 'Comment', did: 'commented', tone: 'busy', needs: 'What the agents should know' },
  pause: { label: 'Pause', did: 'paused it', tone: 'busy' },
  reopen: { label: 'Reopen', did: 'reopened it', tone: 'busy', needs: 'What to change' },
  land: { label: 'Land', did: 'asked to land it', tone: 'good' },
};

export const didOf = (signal: string): string => DECISIONS[signal as DecisionName]?.did ?? `sent ${signal}`;

const JUDGES: Partial<Record<Review['source'], string>> = {
  checks: 'The checks',
  ci: "The forge's checks",
  protect: 'Protected paths',
  left_out: 'Files left out',
  markers: 'Conflict markers',
  stall: 'No progress',
};

export const judgeOf = ({ source, stage }: Review): string =>
  JUDGES[source] ?? (stage === 'review' ? 'The review' : `The ${stage} review`);

export const dollars = (usd: number | null): string => (usd === null ? 'Unknown' : `$${usd.toFixed(2)}`);

/** What to say after a cost that lacks some runs. */
export const unpricedIn = ({ usd, unpricedRuns }: Usage): string =>
  usd !== null && unpricedRuns > 0 ? `, ${unpricedRuns} with no price` : '';
