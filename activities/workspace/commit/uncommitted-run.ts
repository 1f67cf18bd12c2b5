import QuickLRU from 'quick-lru';
import type { Brief } from '../../../contract/index.js';
import type { Invocation } from '../../agents/invoke.js';
import type { Checkout } from '../checkout/checkout.js';

// A worker's run that ended well, but could not be committed, is committed on `resume` and not paid for again. Its
// files wait in the checkout and its reply in memory, since the usual cause is a disk with no room for it.

const runs = new QuickLRU<string, { files: string; run: Invocation }>({ maxSize: 500 });

/** Names what was asked for. Any decision but `resume` asks for something else. */
function keyOf({ position, phase, round, request, comments }: Brief): string {
  const asked = comments.filter(({ signal }) => signal !== 'resume');
  return JSON.stringify([position.taskId, position.head.commit, position.base.commit, phase, round, request, asked]);
}

const filesIn = ({ notes }: Checkout): string => JSON.stringify(notes.unsaved ?? null);

export function rememberRun(checkout: Checkout, brief: Brief, run: Invocation): void {
  if (checkout.notes.unsaved) runs.set(keyOf(brief), { files: filesIn(checkout), run });
}

export function awaitsCommit(brief: Brief): boolean {
  return runs.has(keyOf(brief));
}

/** Once, and only while the checkout has those very files. */
export function recallRun(checkout: Checkout, brief: Brief): Invocation | undefined {
  const key = keyOf(brief);
  const known = runs.get(key);
  runs.delete(key);
  return known?.files === filesIn(checkout) ? known.run : undefined;
}
