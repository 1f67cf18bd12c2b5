// The workflow judges who may decide, and trusts whoever reaches Temporal. Being let in to the page is less than that.

import type { Seen } from '../../activities/look-locally.js';
import { approversOf, hasEnded, isAmong, sendersOf, type TaskEvent, type TaskState } from '../../contract/index.js';
import { choicesOf } from '../../text/index.js';
import type { Viewer } from '../auth/viewer.js';
import type { Site } from '../site.js';
import type { View } from './shapes.js';
import { describeClosedHold } from './stale.js';

export function mayClose(state: TaskState, { user, isAdmin }: Viewer): boolean {
  return isAdmin || isAmong(sendersOf('comment', state, state.hold), user);
}

/** Whether the configuration itself names them as someone who has the last word. */
export function isTrustedToApprove({ user, isAdmin }: Viewer, site: Site): boolean {
  return isAdmin || isAmong(approversOf(site.settings.policy), user);
}

/**
 * For anyone else. The configuration is a protected path, so with no second person they could have the agents make
 * them an admin. `askers` are those who have told the agents anything.
 */
export function objectionToOwnApproval(
  state: TaskState,
  askers: string[],
  user: string,
  hold?: number,
): string | undefined {
  if (!isAmong([state.createdByUserId ?? '', ...askers], user)) return undefined;
  // It could open before the approval arrives.
  if (!state.hold || state.hold.number !== hold) return describeClosedHold(state, hold);
  if (state.hold.reason === 'plan' || state.protectedPaths.length === 0) return undefined;
  return `the commit changes protected paths, and ${user} has had a say in the request; reassign the hold, for a second person to approve`;
}

/** Whoever has sent words for the agents: a comment, a new request, or a plan, which may have been their own. */
export function askersOf(events: TaskEvent[]): string[] {
  const askers: string[] = [];
  let isPlan = false;
  for (const event of events) {
    if (event.type === 'hold.opened') isPlan = event.hold.reason === 'plan';
    if (event.type !== 'decision.accepted' || !event.by) continue;
    if (event.comment || event.signal === 'rescope' || (isPlan && event.signal === 'approve')) askers.push(event.by);
  }
  return askers;
}

/** The account's choices that are this viewer's, and then those that any open task has. */
export function choicesFor({ state, reachedBase }: Seen, viewer: Viewer): View['choices'] {
  const offered: View['choices'] = choicesOf(state).map(({ signal, effect }) => ({
    signal,
    effect: signal === 'land' && reachedBase ? 'Record that it is merged, and remove its branch' : effect,
  }));
  if (state.hold) offered.push({ signal: 'comment', effect: 'Tell the agents something, and decide later' });
  const choices = offered.filter(({ signal }) => isAmong(sendersOf(signal, state, state.hold), viewer.user));
  if (!hasEnded(state.status) && mayClose(state, viewer))
    choices.push({ signal: 'close', effect: 'Stop it now, with no verdict' });
  return choices;
}
