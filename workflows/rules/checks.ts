import { type CheckStatus, isUnpassed, type TaskState } from '../../contract/index.js';
import { shortCommit } from '../../text/index.js';
import { takeAgain } from './agents.js';
import { approveAsPerson } from './approvals.js';
import { afterBranchChange } from './branch.js';
import { noteBase } from './conflicts.js';
import { emit, goTo } from './flow.js';
import { hold, holdPaused } from './holds.js';
import { judge } from './judging.js';
import { stallReport } from './reports.js';
import { reject } from './rounds.js';
import type { Outcomes, StepOf } from './step.js';
import type { Task } from './task.js';
import { update } from './task.js';

export function checksStatus({ checks: { configured, report }, position }: Task): CheckStatus {
  if (!configured) return 'none';
  if (report?.commit !== position.head.commit) return 'not_run';
  return report.passed ? 'passed' : 'failed';
}

export function checksState(task: Task): TaskState['checks'] {
  const status = checksStatus(task);
  return { status, results: status === 'passed' || status === 'failed' ? (task.checks.report?.results ?? []) : [] };
}

export function lacksPassingChecks(task: Task): boolean {
  return isUnpassed(checksStatus(task));
}

/** Whether the head commit has yet to pass them, and no person has waived that. */
export function owesChecks(task: Task): boolean {
  const { waived } = task.ladder;
  const isWaived = waived?.commit === task.position.head.commit && waived.checks;
  return !isWaived && lacksPassingChecks(task);
}

/** Takes the step, unless the recipe has no checks. */
export function startChecks(task: Task, step: StepOf<'check'>): Task {
  if (task.holds.pause) return holdPaused(task, step);
  return task.checks.configured ? goTo(task, step) : goOn(task, step);
}

function goOn(task: Task, { approval, review }: StepOf<'check'>): Task {
  if (review) return takeAgain(task, review);
  return approval ? approveAsPerson(task, approval) : judge(task);
}

export function afterChecks(before: Task, step: StepOf<'check'>, outcome: Outcomes['check']): Task {
  if (outcome.kind === 'setup_failed')
    return hold(before, { reason: 'agent_failed', detail: outcome.detail, retry: step });
  if (outcome.kind !== 'checked') return afterBranchChange(before, outcome);

  const { report, output } = outcome;
  const task = emit(update(noteBase(before, outcome), { checks: { report } }), { type: 'checks', ...report });
  if (report.passed) return goOn(task, step);
  if (step.approval) {
    const { by, reason } = step.approval;
    const detail = `${by} approved the commit ${shortCommit(report.commit)}, but it fails the checks.\n\n${output}`;
    return hold(task, { reason, detail, retry: step });
  }
  return reject(task, step.again ? stallReport(task, output) : { source: 'checks', summary: output, findings: [] });
}
