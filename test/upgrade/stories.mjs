// The tasks of the snapshot. `before` is decided under 0.1, `stored` while no worker runs, and
// `after` once the snapshot is opened. Reviewers approve when the worker has written `lines` lines.

const CAP = { maxReviewRounds: 2 };
const REVIEW = { name: 'review', reviewers: ['critic'] };
const SIGN_OFF = { stages: [REVIEW, { name: 'sign-off', approvers: ['lead'] }] };
const NEVER = 99;

const decision =
  (signal) =>
  (hold, fields = {}) => {
    const by = fields.by ?? 'lead';
    return { signal, by, hold, requestId: `${signal}-${hold}-${by}`, ...fields };
  };
const [approve, reject, resume, rescope] = ['approve', 'reject', 'resume', 'rescope'].map(decision);
const [reassign, close] = ['reassign', 'close'].map(decision);
const askFor = (hold, comment) => decision('requestChanges')(hold, { comment });

function story(lines, { hold, before = [], stored = [], after = [], ...input } = {}) {
  const request = `Add a date filter of ${lines} lines`;
  const people = { responsibleUserId: 'lead', createdByUserId: 'author' };
  return { input: { request, ...people, metadata: { ticket: 42 }, ...input }, hold, before, stored, after };
}

/** Reaches the cap only if the rejection from before the upgrade still counts. */
const interrupted = (policy) => story(NEVER, { policy: { ...CAP, ...policy }, after: [reject(1)] });

/** These have ended, or wait in `hold`, when the first worker is killed. */
export const SETTLED = {
  'finished-approved': story(4, { policy: CAP, before: [askFor(1, 'Mind the time zone.')] }),
  'finished-rejected': story(NEVER, { policy: CAP, before: [reject(1, { comment: 'Not now.' })] }),
  'finished-closed': story(NEVER, { policy: CAP, before: [close(1)] }),
  'finished-merged': story(1, { policy: SIGN_OFF, before: [close(1, { merged: true })] }),
  'finished-needs-work': story(NEVER, {
    policy: { strategy: 'standard', maxFixRounds: 1 },
    responsibleUserId: undefined,
    createdByUserId: undefined,
  }),
  'finished-failed': story(1, { base: 'nowhere' }),
  'held-cap': story(6, {
    policy: CAP,
    before: [approve(1, { by: 'stranger' }), askFor(1, 'Leave out cancelled orders.')],
    hold: 2,
    after: [askFor(2, 'Sort by date.')],
  }),
  'held-exhausted': story(NEVER, { policy: { maxFixRounds: 2 }, hold: 1, after: [approve(1)] }),
  'held-dispute': story(NEVER, { hold: 1, after: [reject(1)] }),
  'held-blocked': story(2, { hold: 1, after: [resume(1, { comment: 'Use the column placed_at.' })] }),
  'held-budget': story(1, { policy: { budget: { minutes: 0.00001 } }, hold: 1, after: [resume(1)] }),
  'held-agent-failed': story(3, { plan: true, hold: 1, after: [resume(1)] }),
  'held-approval': story(2, { policy: SIGN_OFF, hold: 1, after: [approve(1)] }),
  'held-reassigned': story(NEVER, {
    policy: CAP,
    before: [reassign(1, { to: 'deputy', comment: 'Ask the warehouse.' })],
    hold: 1,
    after: [rescope(1, { by: 'deputy', request: 'Add a date filter of 3 lines' })],
  }),
  archived: story(8, {
    policy: CAP,
    before: [askFor(1, 'Include the last day.'), askFor(2, 'Name the parameter since.')],
    hold: 3,
    after: [askFor(3, 'Add a test.')],
  }),
  continued: story(6, {
    policy: CAP,
    before: [approve(1, { by: 'stranger' }), askFor(1, 'Accept ISO dates only.')],
    hold: 2,
    after: [askFor(2, 'Say so in the help.')],
  }),
  'stored-approve': story(2, { policy: SIGN_OFF, hold: 1, stored: [approve(1)] }),
  'stored-request-changes': story(4, { policy: CAP, hold: 1, stored: [askFor(1, 'Handle leap days.')] }),
};

export const KILLED = { killed: interrupted() };

/** These are under way, or have a timer about to fire, at `lastword down`. */
export const STOPPED = {
  'inside-worker': interrupted(),
  'inside-check': interrupted(),
  'inside-review': interrupted({ stages: [{ name: 'review', reviewers: ['critic', 'second'] }] }),
  'rate-limited': interrupted({ worker: 'limited' }),
  'reminder-due': story(1, { policy: { ...SIGN_OFF, remindEvery: '30s' }, hold: 1, after: [approve(1)] }),
  notifying: story(1, { policy: SIGN_OFF, hold: 1, after: [approve(1)] }),
};

/** Started while no worker runs. */
export const UNSEEN = { unseen: story(2) };

export const STORIES = { ...SETTLED, ...KILLED, ...STOPPED, ...UNSEEN };
