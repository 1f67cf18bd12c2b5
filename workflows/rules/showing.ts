import type { Showing } from '../../contract/index.js';
import { LIMITS } from '../../contract/index.js';
import { shorten } from '../../text/index.js';
import { hasPassedAll } from './judging.js';
import { isLanding } from './landing.js';
import { canHavePullRequest, proposingOf } from './pull-request.js';
import { stageName } from './stages.js';
import type { Step } from './step.js';
import type { Task } from './task.js';
import { stateOf } from './views.js';

// What a task's pull request says of it, and when that is to be brought up to date.

function isApproved(task: Task): boolean {
  const { step, holds } = task;
  const isLandingHeld = holds.open?.retry?.kind === 'judge' && hasPassedAll(task);
  return isLanding(task) || isLandingHeld || (step.kind === 'done' && step.status === 'approved');
}

/** The others are over in a moment. */
const SHOWN_STEPS: Step['kind'][] = ['agents', 'check', 'ci', 'land', 'follow', 'hold', 'done'];

/** Differs whenever the pull request should say something else, and is null if it need not now. It holds no sentence. */
export function showingKey(task: Task): string | null {
  const { step, position, forge, holds, ladder } = task;
  const isDue = forge.pullRequest ? position.onForge : !!holds.open && canHavePullRequest(task);
  if (!isDue || !SHOWN_STEPS.includes(step.kind)) return null;
  const open = holds.open?.hold;
  const doing = step.kind === 'check' ? 'agents' : step.kind;
  return JSON.stringify([doing, open?.number, open?.assignees, stageName(task), ladder.round, forge]);
}

export function showingOf(task: Task): Showing {
  const state = stateOf(task);
  // Each goes into the history, and an account has only the start of these.
  const brief = (text: string): string => shorten(text, LIMITS.causeBytes);
  const now = task.step.kind === 'ci' || isLanding(task) ? state.now : null;
  return {
    ...proposingOf(task),
    state: { ...state, now, request: brief(state.request), spec: state.spec && brief(state.spec), metadata: {} },
    isApproved: isApproved(task),
    published: task.forge.published?.commit ?? null,
  };
}
