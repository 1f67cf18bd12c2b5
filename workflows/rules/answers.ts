import type { ArchitectReply, ReviewerReply, Work, WorkerReply } from '../../contract/index.js';
import { accountForRun, hasRunningSlot, runAgents } from './agents.js';
import { afterBranchChange } from './branch.js';
import { startChecks } from './checks.js';
import { isEmpty, recordWork } from './commits.js';
import { afterBaseChange, noteBase } from './conflicts.js';
import { takeDisputes } from './disputes.js';
import { opinionsOf, takePartialFindings, withoutOverruled } from './findings.js';
import { emit, unreachable } from './flow.js';
import { assigneesOf, block, hold } from './holds.js';
import { afterReview, judge } from './judging.js';
import { didNothing, filesKey, stallReport } from './reports.js';
import { afterFailure, newSlot } from './retries.js';
import { reject, startWorker } from './rounds.js';
import { pendingStage } from './stages.js';
import type { AgentSlot, HoldCause, NotRun, Outcomes, StepOf } from './step.js';
import { keepSummary } from './summaries.js';
import type { Task } from './task.js';
import { update } from './task.js';

/** What follows from one agent's try. */
export function afterAgent(before: Task, step: StepOf<'agents'>, outcome: Outcomes['agents']): Task {
  if (outcome.kind !== 'ran') return afterNoRun(before, step, outcome);
  const { by, result } = outcome;
  const task = noteBase(accountForRun(before, outcome), result);
  const slot = step.slots.find(({ run }) => run === by.run);
  if (!slot) return task;
  switch (result.kind) {
    case 'worked':
      return afterWork(task, result.reply, result);
    case 'designed':
      return result.reply.blocked
        ? block(task, `The architect asks for a person: ${result.reply.blocked}`)
        : afterSpec(task, result.reply);
    case 'failed':
      return settleSlot(task, step, afterFailure(slot, result.failure, result.retry, task.nowMs));
    case 'reviewed':
      return settleSlot(task, step, withReview(slot, withoutOverruled(task, result.reply)));
    default:
      return unreachable(result);
  }
}

function afterNoRun(task: Task, step: StepOf<'agents'>, outcome: NotRun): Task {
  if (outcome.kind === 'base') return afterBaseChange(task, outcome);
  const slot = step.slots.find(({ run }) => run === outcome.run);
  if (!slot || !('detail' in outcome)) return afterBranchChange(task, outcome);
  // The commit is still the one to judge, so what the other reviewers make of it counts.
  return settleSlot(task, step, { ...slot, state: { kind: 'stopped', reason: 'blocked', detail: outcome.detail } });
}

/** A run that was cut short still cost something, and work that was finished as the task closed is kept. */
export function afterAbandonedAgent(before: Task, outcome: Outcomes['agents']): Task {
  if (outcome.kind !== 'ran') return before;
  const task = accountForRun(before, outcome);
  const { result } = outcome;
  return result.kind === 'worked' ? recordWork(task, result, result.reply) : task;
}

function withReview(slot: AgentSlot, reply: ReviewerReply): AgentSlot {
  if (reply.verdict !== 'blocked') return { ...slot, state: { kind: 'answered', reply } };
  const detail = `The reviewer ${slot.agent} asks for a person: ${reply.summary}`;
  return { ...slot, state: { kind: 'stopped', reason: 'blocked', detail, reply } };
}

/** A step moves on only when none of its agents is running, so no paid-for run is thrown away. */
function settleSlot(task: Task, before: StepOf<'agents'>, settled: AgentSlot): Task {
  const step = { ...before, slots: before.slots.map((slot) => (slot.name === settled.name ? settled : slot)) };
  if (hasRunningSlot(step)) return { ...task, step };

  const states = step.slots.map(({ state }) => state);
  if (states.every((state) => state.kind === 'answered')) {
    const opinions = opinionsOf(step);
    // A rejection stands, and the worker hears the comment. An approval that has not heard it does not.
    const isStale = ({ heard = 0 }: AgentSlot): boolean => heard < task.notes.commentCount;
    if (!step.slots.some(isStale) || opinions.some(({ reply }) => reply.verdict !== 'approved'))
      return afterReview(task, opinions);
    return runAgents(task, { ...step, slots: step.slots.map((slot) => (isStale(slot) ? newSlot(slot.name) : slot)) });
  }

  const stopped = states.filter((state) => state.kind === 'stopped');
  if (stopped.length === 0) return runAgents(task, step);
  const reason = stopped.some((state) => state.reason === 'blocked') ? 'blocked' : 'agent_failed';
  const detail = [...new Set(stopped.map((state) => state.detail))].join('\n');
  return hold(takePartialFindings(task, step), { reason, detail, retry: step });
}

function afterWork(before: Task, reply: WorkerReply, work: Work): Task {
  const counted = update(before, { spending: { workerRuns: before.spending.workerRuns + 1 } });
  const [task, disputes] = takeDisputes(keepSummary(recordWork(counted, work, reply)), reply);
  // A merge is committed by now, so the answer is for an ordinary run.
  if (reply.blocked)
    return block(update(task, { ladder: { merging: false } }), `The worker asks for a person: ${reply.blocked}`);

  const dispute: HoldCause | undefined =
    disputes.again.length > 0 && assigneesOf(task).length > 0
      ? {
          reason: 'dispute',
          detail: `The worker disputes ${disputes.again.join(', ')} again, after the reviewer upheld it.`,
        }
      : undefined;
  const rejectedBy = disputes.fresh ? undefined : task.unattended.rejected[filesKey(task)];
  // CI is read again only if no reviewer has to be paid first.
  const isRejected = rejectedBy === 'other' || (rejectedBy === 'ci' && !pendingStage(task)?.ci);
  if (didNothing(task) || isRejected) return reject(task, stallReport(task), dispute);
  if (dispute) return hold(task, dispute);
  // Tests flake, so files that only the checks or CI rejected get another chance.
  return rejectedBy === 'checks' ? startChecks(task, { kind: 'check', again: true }) : judge(task);
}

function afterSpec(before: Task, reply: ArchitectReply): Task {
  const rewritten = before.ladder.phase === 'respec';
  const startOver = rewritten && reply.startOver === true;
  const rootCause = (rewritten && reply.rootCause) || null;
  const task = emit(update(before, { spec: { text: reply.spec ?? null, rootCause } }), {
    type: 'spec',
    rootCause,
    startOver,
  });
  if (task.spec.needsApproval)
    return hold(task, { reason: 'plan', detail: 'The plan needs approval before any work begins.' });
  if (!rewritten) return beginWork(task);
  const { seen, attempts } = task.review;
  return startWorker(
    update(task, {
      ladder: { startOver },
      unattended: { rejected: {} },
      review: {
        findings: [],
        summaries: [],
        unanswered: false,
        seen: startOver ? [] : seen,
        attempts: attempts.map((attempt) => ({ ...attempt, outdated: true })),
      },
    }),
  );
}

/** Existing work is judged as it is; otherwise the worker makes the first attempt. */
export function hasWorkToJudge(task: Task): boolean {
  return !isEmpty(task) && task.spending.workerRuns === 0;
}

export function beginWork(task: Task): Task {
  return hasWorkToJudge(task) ? judge(task) : startWorker(task);
}
