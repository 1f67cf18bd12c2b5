import { addUsage, type Role, type RunResult, usageOfRun } from '../../contract/index.js';
import { describeUsage } from '../../text/index.js';
import { emit, goTo, isoTime } from './flow.js';
import { hold } from './holds.js';
import { freshSeat } from './retries.js';
import type { Panel, Seat, Task } from './task.js';

export function convene(task: Task, role: Role, agents: readonly string[]): Task {
  return runPanel(task, { role, seats: agents.map(freshSeat) });
}

/** Takes a panel up again after a hold. An answer that was already paid for is kept. */
export function reconvene(task: Task, { role, seats }: Panel): Task {
  return runPanel(task, {
    role,
    seats: seats.map((seat) => (seat.state.kind === 'answered' ? seat : freshSeat(seat.name))),
  });
}

/** Starts every try that is due, or waits for the first. All agent runs begin here, so the budget is looked at here. */
export function runPanel(task: Task, panel: Panel): Task {
  const overrun = budgetOverrun(task);
  if (overrun) return hold(task, { reason: 'budget', detail: overrun, retry: { kind: 'agents', panel } });

  const dueAtMs = ({ state }: Seat): number => (state.kind === 'due' ? state.atMs : Number.POSITIVE_INFINITY);
  const first = panel.seats.reduce((a, b) => (dueAtMs(b) < dueAtMs(a) ? b : a));
  if (dueAtMs(first) > task.nowMs) {
    const untilMs = dueAtMs(first);
    const why = `${first.agent} ${first.rateLimits > 0 ? 'is rate limited' : 'failed'}, and will be tried again`;
    const waiting = emit(task, { type: 'run.waiting', agent: first.agent, until: isoTime(untilMs) });
    return goTo(waiting, { kind: 'wait', panel, untilMs, why });
  }

  let next = task;
  const seats = panel.seats.map((seat): Seat => {
    if (dueAtMs(seat) > task.nowMs) return seat;
    if (panel.role === 'worker' && seat.run === 0) {
      next = emit(next, { type: 'phase', round: task.round, phase: task.phase, agent: seat.agent });
    }
    const run = next.runCount + 1;
    next = emit({ ...next, runCount: run }, { type: 'run.started', run, role: panel.role, agent: seat.agent });
    return { ...seat, run, state: { kind: 'running' } };
  });
  return goTo(next, { kind: 'agents', panel: { ...panel, seats } });
}

export function budgetOverrun({ policy: { budget }, budgetUsed }: Task): string | undefined {
  const spent = (limit: string): string => `The budget of ${limit} is spent: ${describeUsage(budgetUsed)}.`;
  if (budget.usd !== undefined && (budgetUsed.usd ?? 0) >= budget.usd) return spent(`$${budget.usd}`);
  if (budget.minutes !== undefined && budgetUsed.ms >= budget.minutes * 60_000)
    return spent(`${budget.minutes} minutes`);
  return undefined;
}

export function accountForRun(task: Task, run: { run: number; role: Role; agent: string }, result: RunResult): Task {
  const failure = result.kind === 'failed' ? result.failure.message : null;
  const told = emit(task, { type: 'run.finished', ...run, usage: result.usage, failure });
  if (!result.usage) return told;
  const used = usageOfRun(result.usage);
  return { ...told, usage: addUsage(task.usage, used), budgetUsed: addUsage(task.budgetUsed, used) };
}
