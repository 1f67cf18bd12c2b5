import type { CheckResult } from '../../contract/index.js';
import { plural, shortCommit } from '../../text/index.js';
import { type Opinion, remarkOf, takeFindings, waiveFindings } from './findings.js';
import { emit, end, goTo } from './flow.js';
import { hold } from './holds.js';
import { convene } from './panels.js';
import { type Report, reject, reviewOf } from './rounds.js';
import { passStage, pendingStage, stageName } from './stages.js';
import type { CheckStep, Task } from './task.js';

export function isEmpty({ position }: Task): boolean {
  return position.head.tree === position.base.tree;
}

export function checksStatus({ hasChecks, checks, position }: Task): 'none' | 'not_run' | 'passed' | 'failed' {
  if (!hasChecks) return 'none';
  if (checks?.commit !== position.head.commit) return 'not_run';
  return checks.passed ? 'passed' : 'failed';
}

export function stallReport(task: Task, ...details: string[]): Report {
  const what = isEmpty(task)
    ? 'The files are the same as the base: nothing has been changed.'
    : 'These same files were already rejected.';
  const summary = [what, ...protectedPathsReport(task), ...details].join('\n\n');
  return { source: 'stall', summary, findings: [] };
}

function protectedPathsReport({ position }: Task): string[] {
  const paths = position.head.protectedPaths;
  return paths.length > 0
    ? [`These paths are protected, and must be as they are in the base:\n${paths.join('\n')}`]
    : [];
}

/** Takes the head commit to whatever has yet to pass it, cheapest first. The only way to `approved` is through here. */
export function judge(task: Task): Task {
  if (task.waived !== task.position.head.commit) {
    if (isEmpty(task)) return reject(task, stallReport(task));
    const [summary] = protectedPathsReport(task);
    if (summary) return reject(task, { source: 'protect', summary, findings: [] });
    if (task.hasChecks && checksStatus(task) !== 'passed') return goTo(task, { kind: 'check' });
  }
  const stage = pendingStage(task);
  if (!stage) return end(task, 'approved', describeApproval(task));
  if (stage.reviewers) return convene(task, 'reviewer', stage.reviewers);
  return hold(task, { reason: 'approval', detail: `The stage "${stage.name}" needs a person's approval.` });
}

function describeApproval(task: Task): string {
  const { commit, protectedPaths } = task.position.head;
  if (isEmpty(task)) return 'Approved as nothing to change.';
  const caveats = [
    checksStatus(task) === 'failed' && 'its checks failed',
    checksStatus(task) === 'not_run' && 'its checks never ran',
    protectedPaths.length > 0 && `it changes ${plural(protectedPaths.length, 'protected path')}`,
  ].filter(Boolean);
  return `Approved at ${shortCommit(commit)}${caveats.length > 0 ? `, although ${caveats.join(' and ')}` : ''}.`;
}

export function approveAsPerson(task: Task, by: string): Task {
  const passed = passStage(waiveFindings(task), { stage: stageName(task), kind: 'person', by: [by] });
  return judge({ ...passed, waived: task.position.head.commit, startOver: false });
}

export function afterChecks(before: Task, step: CheckStep, result: CheckResult): Task {
  if (result.kind === 'setup_failed')
    return hold(before, { reason: 'agent_failed', detail: result.detail, retry: step });
  const { report, output } = result;
  const task = emit({ ...before, checks: report }, { type: 'checks', ...report });
  if (step.approval) {
    const { by, reason } = step.approval;
    if (report.passed) return approveAsPerson(task, by);
    const detail = `${by} approved their commit ${shortCommit(report.commit)}, but it fails the checks.\n\n${output}`;
    return hold(task, { reason, detail, retry: step });
  }
  if (report.passed) return judge(task);
  return reject(task, step.again ? stallReport(task, output) : { source: 'checks', summary: output, findings: [] });
}

export function afterReview(before: Task, opinions: readonly Opinion[]): Task {
  const stage = stageName(before);
  const seen = [
    ...before.seen.filter((other) => other.stage !== stage),
    { stage, commit: before.position.head.commit },
  ];
  const [taken, found] = takeFindings(before, opinions);
  const task = { ...taken, seen };

  const against = opinions.filter(({ reply }) => reply.verdict !== 'approved');
  const summary = (against.length > 0 ? against : opinions)
    .map(({ reviewer, reply }) => (opinions.length > 1 ? `${reviewer}: ${reply.summary}` : reply.summary))
    .join('\n\n');
  const report: Report = { source: 'reviewers', summary, findings: found.map(remarkOf) };
  if (against.length > 0) return reject({ ...task, rejectedBy: stage }, report);

  const review = reviewOf(task, 'approved', report);
  const told = emit({ ...task, approvingReview: review }, { type: 'review', ...review, changesRequestedCount: 0 });
  return judge(passStage(told, { stage, kind: 'agents', by: opinions.map(({ reviewer }) => reviewer) }));
}
