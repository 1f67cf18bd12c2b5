import type { Comment, Hold } from '../contract/index.js';
import { LIMITS } from '../contract/index.js';
import { keepWithin, shorten } from './shortening.js';

/** What people have written on a task, after one more decision. `hold` is the one that was open. */
export function commentsAfter(
  earlier: readonly Comment[],
  { by = '', signal, comment }: { by?: string; signal: string; comment?: string },
  hold?: Hold,
): readonly Comment[] {
  const comments = signal === 'rescope' ? earlier.map((old): Comment => ({ ...old, outdated: true })) : earlier;
  if (!comment) return comments;
  // The next agent starts with a fresh context, and would have the answer without the question.
  const question = hold?.reason === 'blocked' ? shorten(hold.detail, LIMITS.causeBytes) : undefined;
  const onPlan = hold?.reason === 'plan' || undefined;
  return keepWithin([...comments, { by, signal, text: comment, question, onPlan }], LIMITS.keptCommentBytes, (old) => ({
    ...old,
    text: shorten(old.text, 500),
    question: old.question && shorten(old.question, 500),
  }));
}
