import type { Following } from '../../contract/index.js';
import { emit, goTo } from './flow.js';
import { hold, holdPaused } from './holds.js';
import { judge } from './judging.js';
import { holdLanding } from './landing.js';
import { begin } from './new-task.js';
import type { FollowGoal, Outcomes, Step, StepOf } from './step.js';
import type { Task } from './task.js';
import { update } from './task.js';

// A task that comes after another asks about it now and then, so that its wait holds no slot and needs no worker.

const LEAST_WAIT_MS = 200;
const MOST_WAIT_MS = 60_000;

export function followStep({ nowMs }: Task, goal: FollowGoal): Step {
  return { kind: 'follow', sinceMs: nowMs, atMs: 0, ...goal };
}

export function startFollowing(before: Task, goal: FollowGoal): Task {
  const task = emit(before, { type: 'task.waiting', after: before.terms.after ?? '', until: goal.until });
  return askUnlessPaused(task, followStep(task, goal));
}

function askUnlessPaused(task: Task, step: Step): Task {
  return task.holds.pause ? holdPaused(task, step) : goTo(task, step);
}

export function followingOf({ position, terms }: Task, step: StepOf<'follow'>): Following {
  const hasOwnBase = step.until === 'merged' || step.hasOwnBase;
  return { position, after: terms.after ?? '', until: step.until, hasOwnBase };
}

export function afterFollowing(task: Task, step: StepOf<'follow'>, outcome: Outcomes['follow']): Task {
  if (outcome.kind === 'waiting') {
    // The asking adds at most a twentieth to the wait.
    const waitMs = Math.min(Math.max((task.nowMs - step.sinceMs) / 20, LEAST_WAIT_MS), MOST_WAIT_MS);
    return askUnlessPaused(task, { ...step, anyway: false, atMs: task.nowMs + Math.round(waitMs) });
  }
  const stop = (detail: string, retry: Step): Task =>
    step.until === 'merged' ? holdLanding(task, detail, retry) : hold(task, { reason: 'blocked', detail, retry });
  if (outcome.kind === 'stuck') return stop(outcome.detail, step);
  if (outcome.kind === 'ended' && !step.anyway) {
    const detail = `The task ${task.terms.after}, which this one comes after, ${outcome.how}. Resume to go on without its work, or reopen it first.`;
    return stop(detail, { ...step, anyway: true });
  }
  const { position } = outcome;
  const placed = update(task, { position, terms: { awaits: null }, ladder: { roundStart: position.head.commit } });
  return step.until === 'merged' ? judge(placed) : begin(placed, step.plan);
}
