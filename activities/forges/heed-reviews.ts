import type { TaskHandle } from '../../client/index.js';
import { LIMITS, type TaskState, type TaskVersion } from '../../contract/index.js';
import { inertMarkdown, shorten } from '../../text/index.js';
import { type Accepted, requestIdOf, unaccepted } from './accepted.js';
import type { Forge } from './forge.js';
import { marked, markOf } from './marks.js';
import { forgeSettings } from './open.js';
import type { Heeded, Poll } from './poll.js';
import { meaningOfReview, standingVerdicts } from './review-meaning.js';
import type { ForgeReview, PullRequest } from './types.js';

interface Reviewed {
  task: TaskHandle;
  state: TaskState;
  pull: PullRequest;
  reviews: ForgeReview[];
  accepted: Accepted[];
  /** What a review that is kept waits for. */
  later: TaskVersion;
}

/** A review is used up once the task has accepted it, or once it has been answered on the pull request. */
export async function heedReviews(
  { job, forge }: Poll,
  { task, state, pull, reviews, accepted, later }: Reviewed,
): Promise<Heeded> {
  const unused = unaccepted(standingVerdicts(reviews), accepted);
  const answers =
    unused.length > 0 ? (await forge.ownComments(pull.number)).map(({ body }) => markOf('answer', body)) : [];
  let heeded: Heeded = 'done';
  for (const review of unused.filter(({ id }) => !answers.some((mark) => mark?.[0] === String(id)))) {
    const mayWrite = await forge.mayWrite(review.author);
    const answer = async (why: string): Promise<void> => {
      // Anyone can review a public repository, and must not be able to make lastword use up its calls.
      if (!mayWrite && answers.some((mark) => mark?.[1] === encodeURIComponent(review.author))) return;
      const what = review.verdict === 'approve' ? 'approval' : 'request for changes';
      const text = inertMarkdown(job.redact(`The ${what} by ${review.author} does not count for this task: ${why}.`));
      await forge.addComment(pull.number, marked('answer', [review.id, review.author], text));
    };
    const { people } = forgeSettings(job.settings);
    const meaning = meaningOfReview(review, { state, head: pull.head, mayWrite, people });
    if (meaning.kind === 'keep') heeded = later;
    if (meaning.kind === 'keep' && meaning.tooEarlyFor) {
      // Under a mark of its own, since the review is not used up.
      const key = `${review.id}-${meaning.tooEarlyFor}`;
      const text = `The approval by ${review.author} was given before hold ${meaning.tooEarlyFor} opened, and so does not decide it. Read why the task waits, and approve again to overrule that.`;
      if (!answers.some((mark) => mark?.[0] === key))
        await forge.addComment(pull.number, marked('answer', [key, review.author], inertMarkdown(job.redact(text))));
    }
    if (meaning.kind === 'refuse') await answer(meaning.why);
    if (meaning.kind !== 'send') continue;

    const { kind: _, signal, ...payload } = meaning;
    const comment = shorten(job.redact(await wordsOf(forge, pull, review, reviews)), LIMITS.commentBytes);
    const receipt = await task.decide(signal, { ...payload, comment, requestId: requestIdOf(review) });
    // The other reviews are for the task as it will now be.
    if (receipt.status !== 'refused') return 'again';
    await answer(receipt.reason);
  }
  return heeded;
}

/** With the line comments that its author has left on that commit, in the review or one at a time. */
async function wordsOf(
  forge: Forge,
  { number }: PullRequest,
  review: ForgeReview,
  all: ForgeReview[],
): Promise<string> {
  const own = all.filter(({ author, commit }) => author === review.author && commit === review.commit);
  const upToIt = own.slice(0, own.indexOf(review));
  const single = upToIt.slice(upToIt.findLastIndex(({ verdict }) => verdict !== 'comment') + 1);
  const lines: string[] = [];
  for (const { id } of [...single, review]) {
    for (const { file, line, body } of await forge.lineComments(number, id))
      lines.push(`${file}${line ? `:${line}` : ''}: ${body.trim()}`);
  }
  const words = [review.body.trim(), ...lines].filter(Boolean).join('\n\n').replaceAll('\r\n', '\n');
  return words || (review.verdict === 'approve' ? '' : 'Changes were requested on the pull request.');
}
