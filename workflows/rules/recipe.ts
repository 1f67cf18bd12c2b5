import type { Configured } from '../../contract/index.js';
import { recipeChanges } from '../../text/index.js';
import { takeAgain } from './agents.js';
import { owesChecks, startChecks } from './checks.js';
import { emit } from './flow.js';
import { hold } from './holds.js';
import type { Outcomes, StepOf } from './step.js';
import type { Task } from './task.js';
import { update } from './task.js';

/** Makes the configuration's recipe the task's. A pass under other checks then counts for nothing. */
export function takeUpConfiguration(before: Task, { recipe, notifyOn }: Configured): Task {
  const { recipe: old } = before.position;
  if (old?.id === recipe.id) return update(before, { terms: { notifyOn } });
  const { report } = before.checks;
  const task = update(before, {
    terms: { notifyOn },
    position: { recipe },
    checks: { configured: recipe.checks.length > 0, report: report?.passed ? null : report },
  });
  return old ? emit(task, { type: 'recipe.changed', changes: recipeChanges(old, recipe) }) : task;
}

export function afterRefreshing(before: Task, { next }: StepOf<'refresh'>, outcome: Outcomes['refresh']): Task {
  if (outcome.kind === 'stuck') return hold(before, { reason: 'blocked', detail: outcome.detail, retry: next });
  const task = takeUpConfiguration(before, outcome);
  if (next.kind === 'check') return startChecks(task, next);
  const isReview = 'role' in next && next.role === 'reviewer';
  // No reviewer is paid to read what the current checks have not passed.
  return isReview && owesChecks(task) ? startChecks(task, { kind: 'check', review: next }) : takeAgain(task, next);
}
