// What happens in each kind of task. An id is `STORY-SERIAL`, and agent.sh reads its part from that.

const REVIEW = { name: 'review', reviewers: ['critic'] };
const SIGN_OFF = { name: 'sign-off', approvers: ['lead'] };
const SIGNED_AND_LANDED = { policy: { stages: [REVIEW, SIGN_OFF], land: true } };

export const CHECKS = [
  [
    'case $LASTWORD_TASK in checks-*) grep -q standard work/$LASTWORD_TASK.txt;; esac',
    '! grep -rqs "^<<<<<<<" notes',
    'test -z "$(cat seats/* 2>/dev/null | sort | uniq -d)"',
  ].join(' && '),
];

/**
 * `runs`, `holds` and `endings` say what the person does as the first run starts, the first hold opens, the task first
 * ends, and so on. `lands`: lastword puts it on the base. `unheard`: reviews that a comment makes void.
 */
const OF_ANY_RELEASE = {
  passes: { ends: 'approved' },
  fixed: { ends: 'approved' },
  checks: { ends: 'approved' },
  alone: { ends: 'needs_work', input: { responsibleUserId: undefined, policy: { maxFixRounds: 1, respec: false } } },
  sentback: {
    ends: 'approved',
    input: { policy: { maxReviewRounds: 2 } },
    holds: [(lead) => lead.decide('requestChanges', { comment: 'Remember weekends.' })],
  },
  blocked: { ends: 'approved', holds: [(lead) => lead.decide('resume', { comment: 'Remember keys are here.' })] },
  closed: { ends: 'closed', input: { policy: { maxReviewRounds: 1 } }, holds: [(lead) => lead.decide('close')] },
  signoff: {
    ends: 'rejected',
    input: { policy: { stages: [{ ...REVIEW, reviewers: ['critic', 'second'] }, SIGN_OFF] } },
    holds: [
      (lead) => lead.decide('rescope', { request: 'Add two filters' }),
      async (lead) => {
        await lead.decide('reassign', { to: 'deputy' });
        await lead.decide('reject', { by: 'deputy' });
      },
    ],
  },
  ladder: { ends: 'approved', input: { policy: { maxFixRounds: 2 } }, holds: [(lead) => lead.decide('approve')] },
};

/** 0.1 can take these to their first end. */
const TAKEN_UP_AGAIN = {
  reopened: { ends: 'approved', endings: [(lead) => lead.reopen('Remember holidays.')] },
  landed: { ends: 'merged', lands: true, endings: [(lead) => lead.land()] },
};

/** The rival lands while this task waits for its sign-off, so the base has always moved in the same way. */
const OVERTAKEN = {
  ends: 'merged',
  lands: true,
  hasRival: true,
  input: SIGNED_AND_LANDED,
  holds: [
    async (lead) => {
      await lead.letRivalLand();
      await lead.decide('approve');
    },
    (lead) => lead.decide('approve'),
  ],
};

const OF_TODAY = {
  pulled: {
    ends: 'merged',
    lands: true,
    onForge: true,
    input: SIGNED_AND_LANDED,
    holds: [(lead) => lead.review('changes', 'Remember refunds.'), (lead) => lead.review('approve')],
  },
  conflict: OVERTAKEN,
  clash: OVERTAKEN,
  draft: {
    ends: 'merged',
    lands: true,
    onForge: true,
    lineComments: 1,
    input: { policy: { maxReviewRounds: 1, land: true } },
    holds: [(lead) => lead.review('approve')],
  },
  commented: {
    ends: 'approved',
    unheard: 1,
    runs: [(lead) => lead.comment('Remember zones.'), (lead) => lead.comment('Remember leap years.')],
    endings: [
      async (lead) => {
        await lead.reopen('Remember holidays.');
        await lead.repeatFirstComment();
      },
    ],
  },
  byhand: {
    ends: 'merged',
    onForge: true,
    input: { policy: { stages: [REVIEW, SIGN_OFF] } },
    holds: [(lead) => lead.merge()],
  },
  lands: { ends: 'merged', lands: true, input: { policy: { land: true } } },
};

const STORIES = { ...OF_TODAY, ...TAKEN_UP_AGAIN, ...OF_ANY_RELEASE, rival: OF_TODAY.lands };

export const nameOf = (id) => id.split('-')[0];
export const storyOf = (id) => STORIES[nameOf(id)];
export const rivalOf = (id) => id.replace(nameOf(id), 'rival');

const calmIds = (stories) => Object.keys(stories).map((name, index) => `${name}-calm${index}`);

/** One undisturbed task of each story: on 0.1 if it can play all of it, and otherwise on today's code. */
export const CALM = { before: calmIds(OF_ANY_RELEASE), after: calmIds({ ...OF_TODAY, ...TAKEN_UP_AGAIN }) };

/** The ids of `count` tasks, rivals included. A third begin on 0.1, and a long one is the last of those. */
export function planTasks(count) {
  let planned = 0;
  const fill = (names, until) => {
    const ids = [];
    for (let turn = 0; planned < until; turn++) {
      const name = names[turn % names.length];
      const size = STORIES[name].hasRival ? 2 : 1;
      if (planned + size > until) continue;
      ids.push(`${name}-t${planned}`);
      planned += size;
    }
    return ids;
  };
  const third = Math.ceil(count / 3);
  const old = Object.keys({ ...TAKEN_UP_AGAIN, ...OF_ANY_RELEASE });
  return {
    before: fill(old, third - 1),
    last: fill(['ladder'], third)[0],
    after: fill([...Object.keys(OF_TODAY), ...old], count),
  };
}
