import QuickLRU from 'quick-lru';
import type { Brief } from '../../../contract/index.js';
import type { Invocation } from '../../agents/invoke.js';
import type { Checkout } from '../checkout/checkout.js';

// A worker's run that ended well, but could not be committed, is committed on `resume` and not paid for again. Its
// files wait in the checkout and its reply in memory, since the usual cause is a disk with no room for it.

const runs = new QuickLRU<string, Invocation>({ maxSize: 500 });

/** Names those very files, and what was asked for. Any decision but `resume` asks for something else. */
function keyOf(checkout: Checkout, { position, phase, round, request, comments }: Brief): string {
  const asked = comments.filter(({ signal }) => signal !== 'resume');
  return JSON.stringify([
    checkout.notes.unsaved,
    position.head.commit,
    position.base.commit,
    phase,
    round,
    request,
    asked,
  ]);
}

export function rememberRun(checkout: Checkout, brief: Brief, run: Invocation): void {
  runs.set(keyOf(checkout, brief), run);
}

export function recallRun(checkout: Checkout, brief: Brief): Invocation | undefined {
  return checkout.notes.unsaved && runs.get(keyOf(checkout, brief));
}
