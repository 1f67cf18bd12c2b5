import type { ArchitectReply, RunResult, Snapshot, WorkerReply } from '../../contract/index.js';
import { recordCommit } from './commits.js';
import { takeDisputes, takePartialFindings } from './findings.js';
import { emit, goTo, unreachable } from './flow.js';
import { assigneesOf, block, hold } from './holds.js';
import { afterReview, isEmpty, judge, stallReport } from './judging.js';
import { budgetOverrun, runPanel } from './panels.js';
import { afterFailure } from './retries.js';
import { reject, startWorker } from './rounds.js';
import type { Cause, Panel, Seat, Task } from './task.js';

/** What follows from one agent's try. */
export function afterRun(task: Task, panel: Panel, seat: Seat, result: RunResult): Task {
  switch (result.kind) {
    case 'worked':
      return afterWork(task, result.reply, result.head);
    case 'designed':
      return afterSpec(task, result.reply);
    case 'failed':
      return settleSeat(task, panel, afterFailure(seat, result.failure, result.retry, task.nowMs));
    case 'reviewed': {
      const { reply } = result;
      const state: Seat['state'] =
        reply.verdict === 'blocked'
          ? {
              kind: 'stopped',
              reason: 'blocked',
              detail: `The reviewer ${seat.agent} asks for a person: ${reply.summary}`,
              reply,
            }
          : { kind: 'answered', reply };
      return settleSeat(task, panel, { ...seat, state });
    }
    default:
      return unreachable(result);
  }
}

/** A panel moves on only when none of its agents is running, so no paid-for run is thrown away. */
function settleSeat(task: Task, { role, seats: before }: Panel, settled: Seat): Task {
  const seats = before.map((seat) => (seat.name === settled.name ? settled : seat));
  const step = { kind: 'agents', panel: { role, seats } } as const;
  const states = seats.map((seat) => seat.state);
  if (states.some((state) => state.kind === 'running')) return { ...task, step };

  const opinions = seats.flatMap(({ agent, state }) =>
    'reply' in state && state.reply ? [{ reviewer: agent, reply: state.reply }] : [],
  );
  if (states.every((state) => state.kind === 'answered')) return afterReview(task, opinions);

  const stopped = states.filter((state) => state.kind === 'stopped');
  if (stopped.length === 0)
    return runPanel(budgetOverrun(task) ? takePartialFindings(task, opinions) : task, step.panel);
  const reason = stopped.some((state) => state.reason === 'blocked') ? 'blocked' : 'agent_failed';
  const detail = stopped.map((state) => state.detail).join('\n');
  return hold(takePartialFindings(task, opinions), { reason, detail, retry: step });
}

function afterWork(before: Task, reply: WorkerReply, head: Snapshot): Task {
  const committed = recordCommit(
    { ...before, rounds: before.rounds + 1, workerSummary: reply.summary || null },
    head,
    'worker',
    reply.summary,
  );
  const [task, disputes] = takeDisputes(committed, reply);
  if (reply.blocked) return block(task, `The worker asks for a person: ${reply.blocked}`);

  const dispute: Cause | undefined =
    disputes.again.length > 0 && assigneesOf(task).length > 0
      ? {
          reason: 'dispute',
          detail: `The worker disputes ${disputes.again.join(', ')} again, after the reviewer upheld it.`,
        }
      : undefined;
  const rejectedBy = disputes.fresh ? undefined : task.rejectedTrees[head.tree];
  if (isEmpty(task) || rejectedBy === 'other') return reject(task, stallReport(task), dispute);
  if (dispute) return hold(task, dispute);
  // Tests flake, so files that only the checks rejected get another chance.
  return rejectedBy === 'checks' ? goTo(task, { kind: 'check', again: true }) : judge(task);
}

function afterSpec(before: Task, reply: ArchitectReply): Task {
  const rewritten = before.phase === 'respec';
  const startOver = rewritten && reply.startOver === true;
  const rootCause = (rewritten && reply.rootCause) || null;
  const task = emit({ ...before, spec: reply.spec, rootCause }, { type: 'spec', rootCause, startOver });
  if (!rewritten) return begin(task);
  return startWorker({
    ...task,
    startOver,
    findings: [],
    rejectedTrees: {},
    reviewStands: false,
    seen: startOver ? [] : task.seen,
    attempts: task.attempts.map((attempt) => ({ ...attempt, outdated: true })),
  });
}

/** Existing work is judged as it is; otherwise the worker makes the first attempt. */
export function begin(task: Task): Task {
  return isEmpty(task) ? startWorker(task) : judge(task);
}
