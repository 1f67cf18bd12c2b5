import type { Brief, CheckResult, News, Prepared, RunResult, Stuck, Synced } from '../../contract/index.js';
import { shortCommit } from '../../text/index.js';
import { afterRun, begin } from './answers.js';
import { adoptCommit, endAsMerged, mergedEnding, recordCommit } from './commits.js';
import { emit, end, goTo, unreachable } from './flow.js';
import { awaitDecision, block, openHold, remind } from './holds.js';
import { afterChecks, judge } from './judging.js';
import { maxAgentRuns } from './ladder.js';
import { accountForRun, convene, runPanel } from './panels.js';
import { afterVerifying, close, receiveSignal } from './signals.js';
import type { Cause, Ending, Panel, Step, Task } from './task.js';

/** What came of a step. */
export type Outcome =
  | Prepared
  | Synced
  | CheckResult
  | News
  | { kind: 'ran'; by: Pick<Brief, 'run' | 'role' | 'agent'>; result: RunResult }
  | { kind: 'slept' };

/** Everything that can happen to a task. */
export type Happening =
  | { kind: 'outcome'; turn: number; outcome: Outcome }
  | { kind: 'signal'; name: string; payload: unknown }
  | { kind: 'cancelled' }
  | { kind: 'archived'; throughSeq: number };

/** The rules, whole: the task after one thing has happened to it. */
export function advance(before: Task, happening: Happening, nowMs: number): Task {
  const task = { ...before, nowMs };
  // `task.ended` is the last event, whatever else arrives before the workflow returns.
  if (task.step.kind === 'done' && happening.kind !== 'archived') return task;
  switch (happening.kind) {
    case 'outcome':
      return happening.turn === task.turn
        ? afterStep(task, happening.outcome)
        : afterAbandonedStep(task, happening.outcome);
    case 'signal':
      return receiveSignal(task, happening.name, happening.payload);
    case 'cancelled':
      return task.step.kind === 'finish' ? task : close(task, 'closed', 'Cancelled in Temporal.');
    case 'archived':
      return { ...task, events: task.events.filter((event) => event.seq > happening.throughSeq) };
    default:
      return unreachable(happening);
  }
}

/** A run that was cut short still cost something, and work that was finished as the task closed is kept. */
function afterAbandonedStep(before: Task, outcome: Outcome): Task {
  if (outcome.kind !== 'ran') return before;
  const { by, result } = outcome;
  const task = accountForRun(before, by, result);
  return result.kind === 'worked' ? recordCommit(task, result.head, 'worker', result.reply.summary) : task;
}

function afterStep(task: Task, outcome: Outcome): Task {
  const { step } = task;
  switch (outcome.kind) {
    case 'prepared':
      return afterPreparing(task, stepOf(step, 'prepare'), outcome);
    case 'ran':
      return afterSeatRan(accountForRun(task, outcome.by, outcome.result), stepOf(step, 'agents').panel, outcome);
    case 'checked':
    case 'setup_failed':
      return afterChecks(task, stepOf(step, 'check'), outcome);
    case 'slept':
      return step.kind === 'wait'
        ? runPanel({ ...task, nowMs: Math.max(task.nowMs, step.untilMs) }, step.panel)
        : goTo(task, { kind: 'remind' });
    case 'synced':
      return afterSync({ ...task, notifyOn: outcome.notifyOn }, outcome.news);
    case 'merged':
      return endAsMerged(task, outcome.commit);
    case 'ahead':
      return afterPersonCommitted(adoptCommit(task, outcome));
    case 'diverged':
      return block(task, outcome.detail);
    case 'stuck':
      return afterStuck(task, outcome);
    default:
      return unreachable(outcome);
  }
}

function stepOf<Kind extends Step['kind']>(step: Step, kind: Kind): Extract<Step, { kind: Kind }> {
  if (step.kind !== kind) throw new Error(`The outcome of a "${kind}" step came during "${step.kind}"`);
  return step as Extract<Step, { kind: Kind }>;
}

function afterPreparing(before: Task, { plan }: { plan: boolean }, { kind: _, ...prepared }: Prepared): Task {
  const { policy, position } = prepared;
  const { base, head, baseBranch } = position;
  const bound = maxAgentRuns(policy, { plan, fromBranch: head.commit !== base.commit });
  const task = emit(
    { ...before, ...prepared, maxAgentRuns: bound, roundStart: base.commit },
    { type: 'task.started', baseCommit: base.commit, baseBranch, maxAgentRuns: bound },
  );
  return plan ? convene(task, 'architect', [policy.architect]) : begin(task);
}

function afterSeatRan(task: Task, panel: Panel, { by, result }: Extract<Outcome, { kind: 'ran' }>): Task {
  const seat = panel.seats.find(({ run }) => run === by.run);
  return seat ? afterRun(task, panel, seat, result) : task;
}

/** The worker and the architect go on from the person's commit. Judging starts again on it. */
function afterPersonCommitted(task: Task): Task {
  const { step } = task;
  return step.kind === 'agents' && step.panel.role !== 'reviewer' ? goTo(task, step) : judge(task);
}

function afterStuck(task: Task, stuck: Stuck): Task {
  if (task.step.kind === 'prepare') return end(task, 'failed', stuck.detail);
  return task.step.kind === 'agents' || task.step.kind === 'check' ? block(task, stuck.detail) : afterSync(task, stuck);
}

function afterSync(task: Task, news: News | null): Task {
  const { step, held } = task;
  if (step.kind === 'finish') return afterFinishing(task, step, news);
  if (step.kind === 'verify' && held) return afterVerifying(task, step, held.hold, news);
  if (news?.kind === 'merged') return endAsMerged(task, news.commit);
  return held ? awaitDecision(remind(task, held.hold)) : beforeHold(task, stepOf(step, 'open').cause, news);
}

function beforeHold(task: Task, cause: Cause, news: Exclude<News, { kind: 'merged' }> | null): Task {
  if (!news) return openHold(task, cause);
  if (news.kind === 'ahead')
    return cause.reason === 'approval' ? judge(adoptCommit(task, news)) : openHold(task, cause);
  if (cause.reason === 'budget' || cause.reason === 'agent_failed' || cause.reason === 'approval') {
    return openHold(task, {
      reason: 'blocked',
      detail: `${news.detail}\n${cause.detail}`,
      retry: cause.retry ?? task.step,
    });
  }
  return openHold(task, { ...cause, detail: [...new Set([cause.detail, news.detail])].join('\n') });
}

function afterFinishing(task: Task, step: Ending, news: News | null): Task {
  const ending = finalEnding(task, step, news);
  return goTo(emit(task, { type: 'task.ended', ...ending }), { kind: 'done', endedAtMs: task.nowMs, ...ending });
}

/** The last look at the branch may have something to add. */
function finalEnding(task: Task, { status, outcome }: Ending, news: News | null): Ending {
  if (news?.kind === 'merged' && (status === 'needs_work' || status === 'failed'))
    return mergedEnding(task, news.commit);
  if (news?.kind === 'ahead' && status === 'approved') {
    return {
      status,
      outcome: `${outcome} The branch has since moved on to ${shortCommit(news.head.commit)}, which is not approved.`,
    };
  }
  return {
    status,
    outcome: news && 'detail' in news && !outcome.includes(news.detail) ? `${outcome} ${news.detail}` : outcome,
  };
}
