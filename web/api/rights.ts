import { type DecisionName, namesHold, ownersOf, sameUser, type TaskState } from '../../contract/index.js';
import { accountOf } from '../../text/index.js';
import type { Viewer } from '../auth/viewer.js';
import type { View } from './shapes.js';

const isAmong = (people: string[], { user }: Viewer): boolean => people.some((person) => sameUser(person, user));

const involved = (state: TaskState): string[] => [...ownersOf(state), ...(state.hold?.assignees ?? [])];

/** The workflow takes `close` from whoever reaches Temporal. Being let in to read the page is less than that. */
export function mayClose(state: TaskState, viewer: Viewer, isAdmin: boolean): boolean {
  return isAdmin || isAmong(involved(state), viewer);
}

/** Whom a choice is shown to. The workflow is what judges it. */
function isFor(state: TaskState, signal: DecisionName, viewer: Viewer): boolean {
  const { hold, policy } = state;
  if (signal === 'resume' && hold?.reason === 'paused') return isAmong(involved(state), viewer);
  if (namesHold(signal))
    return isAmong([...(hold?.assignees ?? []), ...(signal === 'reassign' ? policy.admins : [])], viewer);
  if (signal !== 'land') return isAmong(involved(state), viewer);
  const approvers = policy.stages.flatMap((stage) => stage.approvers ?? []);
  return (!state.responsibleUserId && !state.createdByUserId) || isAmong([...ownersOf(state), ...approvers], viewer);
}

/** The account's choices that are this viewer's, and then those that any open task has. */
export function choicesFor(state: TaskState, viewer: Viewer, isAdmin: boolean): View['choices'] {
  const choices: View['choices'] = accountOf(state).choices.map(({ signal, effect }) => ({ signal, effect }));
  if (state.hold) choices.push({ signal: 'comment', effect: 'Tell the agents something, and decide later' });
  const isOpen = state.status === 'running' || state.status === 'waiting';
  return [
    ...choices.filter(({ signal }) => isFor(state, signal, viewer)),
    ...(isOpen && mayClose(state, viewer, isAdmin)
      ? [{ signal: 'close', effect: 'Stop it now, with no verdict' } as const]
      : []),
  ];
}
