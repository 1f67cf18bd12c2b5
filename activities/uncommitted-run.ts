import QuickLRU from 'quick-lru';
import { type Brief, messageOf } from '../workflows/contract/index.js';
import type { Invocation } from './agents/invoke.js';
import type { Checkout } from './git/checkout.js';

// A worker's run that ended well, but could not be committed for want of space, is committed on `resume` and not paid
// for again. Its files wait in the checkout and its reply in memory, since the disk has no room for it.

const NO_SPACE = /ENOSPC|EDQUOT|No space left|quota exceeded|out of disk ?space|unable to write/i;

const runs = new QuickLRU<string, Invocation>({ maxSize: 500 });

/** Names those very files, and what was asked for. Any decision but `resume` asks for something else. */
function keyOf(checkout: Checkout, { position, phase, round, request, comments }: Brief): string {
  const asked = comments.filter(({ signal }) => signal !== 'resume');
  return JSON.stringify([checkout.notes.unsaved, position.head.commit, phase, round, request, asked]);
}

export function rememberRun(checkout: Checkout, brief: Brief, run: Invocation | undefined, error: unknown): void {
  if (run && !run.error && brief.role === 'worker' && NO_SPACE.test(messageOf(error)))
    runs.set(keyOf(checkout, brief), run);
}

export function recallRun(checkout: Checkout, brief: Brief): Invocation | undefined {
  return checkout.notes.unsaved && runs.get(keyOf(checkout, brief));
}
