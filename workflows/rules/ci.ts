import type { CiQuestion } from '../../contract/index.js';
import { goTo, unreachable } from './flow.js';
import { hold } from './holds.js';
import { delayAfter } from './pull-request.js';
import { filesKey, stallReport } from './reports.js';
import { reject } from './rounds.js';
import { passStage, stageName } from './stages.js';
import type { Outcomes, StepOf } from './step.js';
import type { Task } from './task.js';
import { update } from './task.js';

export function awaitCi(task: Task): Task {
  return goTo(task, { kind: 'ci', sinceMs: task.nowMs, atMs: 0, names: [], hasPassed: false });
}

export function ciQuestionOf({ position, nowMs }: Task, { sinceMs, atMs }: StepOf<'ci'>): CiQuestion {
  return {
    commit: position.head.commit,
    baseBranch: position.baseBranch ?? '',
    waitedMs: Math.max(nowMs, atMs) - sinceMs,
  };
}

export function afterCi(task: Task, { delay, ...step }: StepOf<'ci'>, outcome: Outcomes['ci']): Task {
  const stage = stageName(task);
  switch (outcome.kind) {
    case 'unavailable': {
      const next = delayAfter(task, delay, outcome);
      // CI is given no less time because the forge was down.
      return goTo(task, {
        ...step,
        sinceMs: step.sinceMs + next.untilMs - task.nowMs,
        atMs: next.untilMs,
        delay: next,
      });
    }
    case 'pending':
      return goTo(task, { ...step, names: outcome.names, hasPassed: false, atMs: task.nowMs + outcome.waitMs });
    case 'passed': {
      const { names, settleMs } = outcome;
      // A quick check can pass before a slow one has announced itself.
      if (!step.hasPassed || names.length !== step.names.length)
        return goTo(task, { ...step, names, hasPassed: true, atMs: task.nowMs + settleMs });
      return goTo(passStage(task, { stage, kind: 'ci', by: names }), { kind: 'judge' });
    }
    case 'failed': {
      const isAgain = task.unattended.rejected[filesKey(task)] === 'ci';
      return reject(
        update(task, { review: { rejectedBy: stage } }),
        isAgain ? stallReport(task, outcome.output) : { source: 'ci', summary: outcome.output, findings: [] },
      );
    }
    case 'stuck':
      return hold(task, { reason: 'blocked', detail: outcome.detail, retry: { kind: 'judge' } });
    default:
      return unreachable(outcome);
  }
}
