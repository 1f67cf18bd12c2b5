import { ActivityFailure, CancellationScope, condition, isCancellation, rootCause, sleep } from '@temporalio/workflow';
import { type Brief, jsonBytes } from '../contract/index.js';
import { describeRound, oneLine } from '../text/index.js';
import { mustGiveWay } from './handover.js';
import type { Journal } from './journal.js';
import { quick, slow } from './proxies.js';
import type { Outcome } from './rules/advance.js';
import { briefFor } from './rules/briefs.js';
import { unreachable } from './rules/flow.js';
import { stageName } from './rules/stages.js';
import type { Panel, Task } from './rules/task.js';

/** Temporal takes 4 MB in one message, and the activities that start together travel in one. */
const TOGETHER_BYTES = 1024 * 1024;

/** Takes the task's current step, and records what comes of it. If the task moves on meanwhile, the step is stopped. */
export async function takeStep(journal: Journal): Promise<void> {
  const { turn } = journal.task;
  const scope = new CancellationScope();
  const settle = async (effect: () => Promise<Outcome>): Promise<void> => {
    try {
      const outcome = await scope.run(effect);
      // An agent that was stopped for a new run of the workflow has not failed: that run starts it again.
      const gaveWay = scope.consideredCancelled && journal.task.turn === turn;
      if (gaveWay && outcome.kind === 'ran' && outcome.result.kind === 'failed') return;
      journal.record({ kind: 'outcome', turn, outcome });
    } catch (error) {
      if (isCancellation(error)) return;
      if (!(error instanceof ActivityFailure)) throw error;
      if (scope.consideredCancelled) return;
      const detail = `No worker could finish the step: ${oneLine(rootCause(error) ?? error.message, 500)}`;
      journal.record({ kind: 'outcome', turn, outcome: { kind: 'stuck', detail } });
    }
  };
  const effects = Promise.all(effectsOf(journal.task).map(settle));
  await Promise.race([effects, condition(() => journal.task.turn !== turn || mustGiveWay(journal))]);
  scope.cancel();
  await effects;
}

function effectsOf(task: Task): (() => Promise<Outcome>)[] {
  const { step, position, phase, round } = task;
  switch (step.kind) {
    case 'prepare':
      return [() => quick('find the base, read the policy').prepare(position.taskId, step.input)];
    case 'agents':
      return agentRuns(task, step.panel);
    case 'wait':
      return [() => sleepUntil(step.untilMs, step.why)];
    case 'check':
      return [
        () => slow(`${describeRound(task)}, checks`).runChecks({ position, stage: stageName(task), phase, round }),
      ];
    case 'open':
      return [() => quick(`update the branch for hold ${task.holdCount + 1}`).syncBranch(position)];
    case 'hold':
      return [() => sleepUntil(step.remindAtMs, `hold ${task.holdCount} waits for a decision; next reminder`)];
    case 'remind':
      return [() => quick('look for a merge before reminding').syncBranch(position)];
    case 'verify':
      return [() => quick('see that the branch is at the approved commit').syncBranch(position)];
    case 'finish':
      return [() => quick(`end as ${step.status}, remove the checkouts`).finish(position, step.status !== 'merged')];
    case 'done':
      return [];
    default:
      return unreachable(step);
  }
}

function agentRuns(task: Task, { role, seats }: Panel): (() => Promise<Outcome>)[] {
  const briefs = seats.filter((seat) => seat.state.kind === 'running').map((seat) => briefFor(task, role, seat));
  const tooLarge = briefs.length > 1 && jsonBytes(briefs) > TOGETHER_BYTES;
  // Each timer starts when the one before has fired, so no two fire together however late the worker is.
  let inLine = Promise.resolve();
  return briefs.map((brief, index) => async () => {
    if (tooLarge && index > 0) {
      inLine = inLine.then(() => sleep(1, { summary: 'start large reviews one by one' }));
      await inLine;
    }
    const result = await slow(describeRun(brief)).runAgent(brief);
    return 'usage' in result ? { kind: 'ran', by: { run: brief.run, role, agent: brief.agent }, result } : result;
  });
}

function describeRun(brief: Brief): string {
  switch (brief.role) {
    case 'worker':
      return `${describeRound(brief)}, ${brief.agent}`;
    case 'reviewer':
      return `round ${brief.round}, ${oneLine(brief.stage, 24)}, ${brief.agent}`;
    case 'architect':
      return `${brief.phase === 'respec' ? 'rewrite' : 'write'} the spec, ${brief.agent}`;
  }
}

async function sleepUntil(atMs: number, summary: string): Promise<Outcome> {
  if (atMs > Date.now()) await sleep(atMs - Date.now(), { summary });
  return { kind: 'slept' };
}
