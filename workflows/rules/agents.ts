import type { Role } from '../../contract/index.js';
import { addUsage, usageOfRun } from '../../contract/index.js';
import { describeUsage } from '../../text/index.js';
import { takePartialFindings } from './findings.js';
import { emit, goTo, isoTime, roundOf } from './flow.js';
import { hold, holdPaused } from './holds.js';
import { newSlot } from './retries.js';
import type { AgentOutcome, AgentSlot, Agents, Step, StepOf } from './step.js';
import type { Task } from './task.js';
import { update } from './task.js';

export function agentsStep(role: Role, names: readonly string[]): StepOf<'agents'> {
  return { kind: 'agents', role, slots: names.map(newSlot) };
}

export function startAgents(task: Task, role: Role, names: readonly string[]): Task {
  return runAgents(task, agentsStep(role, names));
}

/** The step afresh, after a hold. An answer that was already paid for is kept. */
export function renewAgents(step: StepOf<'agents'>): Step {
  return { ...step, slots: step.slots.map((slot) => (slot.state.kind === 'answered' ? slot : newSlot(slot.name))) };
}

export function hasRunningSlot({ slots }: Agents): boolean {
  return slots.some(({ state }) => state.kind === 'running');
}

const dueAtMs = ({ state }: AgentSlot): number => (state.kind === 'due' ? state.atMs : Number.POSITIVE_INFINITY);

/** Starts every try that is due, or waits for the first. All agent runs begin here, so a pause and the budget are looked at here. */
export function runAgents(task: Task, { role, slots }: Agents): Task {
  const retry = { kind: 'agents', role, slots } as const;
  if (task.holds.pause) return holdPaused(takePartialFindings(task, retry), retry);
  const overrun = budgetOverrun(task);
  if (overrun) return hold(takePartialFindings(task, retry), { reason: 'budget', detail: overrun, retry });

  const first = slots.reduce((a, b) => (dueAtMs(b) < dueAtMs(a) ? b : a));
  const untilMs = dueAtMs(first);
  if (untilMs > task.nowMs) {
    const why = `${first.agent} ${first.rateLimits > 0 ? 'is rate limited' : 'failed'}, and will be tried again`;
    const waiting = emit(task, { type: 'run.waiting', agent: first.agent, until: isoTime(untilMs) });
    return goTo(waiting, { kind: 'wait', role, slots, untilMs, why });
  }

  let next = task;
  const started = slots.map((slot): AgentSlot => {
    if (dueAtMs(slot) > task.nowMs) return slot;
    const { agent } = slot;
    if (role === 'worker' && slot.run === 0) next = emit(next, { type: 'phase', ...roundOf(task), agent });
    const run = next.spending.tries + 1;
    next = emit(update(next, { spending: { tries: run } }), { type: 'run.started', run, role, agent });
    return { ...slot, run, heard: task.notes.commentCount, state: { kind: 'running' } };
  });
  return goTo(next, { kind: 'agents', role, slots: started });
}

export function afterWaiting(task: Task, step: StepOf<'wait'>): Task {
  return runAgents({ ...task, nowMs: Math.max(task.nowMs, step.untilMs) }, step);
}

function budgetOverrun({ terms, unattended: { usage } }: Task): string | undefined {
  const { usd, minutes } = terms.policy.budget;
  const spent = (limit: string): string => `The budget of ${limit} is spent: ${describeUsage(usage)}.`;
  if (usd !== undefined && (usage.usd ?? 0) >= usd) return spent(`$${usd}`);
  if (minutes !== undefined && usage.ms >= minutes * 60_000) return spent(`${minutes} minutes`);
  return undefined;
}

export function accountForRun(task: Task, { by, result }: AgentOutcome): Task {
  const failure = result.kind === 'failed' ? result.failure.message : null;
  const told = emit(task, { type: 'run.finished', ...by, usage: result.usage, failure });
  if (!result.usage) return told;
  const used = usageOfRun(result.usage);
  return update(told, {
    spending: { usage: addUsage(task.spending.usage, used) },
    unattended: { usage: addUsage(task.unattended.usage, used) },
  });
}

/** Goes on with a step that was put off. Tries that were already counted as started are not counted again. */
export function takeAgain(task: Task, step: Step): Task {
  return step.kind === 'agents' && !hasRunningSlot(step) ? runAgents(task, step) : goTo(task, step);
}
