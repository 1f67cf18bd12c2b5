import {
  ActivityFailure,
  CancellationScope,
  ChildWorkflowFailure,
  condition,
  isCancellation,
  rootCause,
} from '@temporalio/workflow';
import { oneLine } from '../text/index.js';
import type { Effect } from './effects.js';
import { effectsOf } from './effects.js';
import { mustGiveWay } from './handover.js';
import type { Journal } from './journal.js';
import type { LandingLine } from './landing-line.js';
import type { StepResult } from './rules/step.js';

/** Takes the task's current step, and records what comes of it. If the task moves on meanwhile, the step is stopped. */
export async function takeStep(journal: Journal, line: LandingLine): Promise<void> {
  const { turn } = journal.task;
  const scope = new CancellationScope();
  const settle = async ({ run, ifStuck }: Effect): Promise<void> => {
    try {
      const result = await scope.run(run);
      // An agent that was stopped for a new run of the workflow has not failed: that run starts it again.
      const gaveWay = scope.consideredCancelled && journal.task.turn === turn;
      if (!(gaveWay && isFailedTry(result))) journal.record({ kind: 'outcome', turn, ...result });
    } catch (error) {
      if (isCancellation(error)) return;
      if (!(error instanceof ActivityFailure || error instanceof ChildWorkflowFailure) || !ifStuck) throw error;
      if (scope.consideredCancelled) return;
      const detail = `No worker could finish the step: ${oneLine(rootCause(error) ?? error.message, 500)}`;
      journal.record({ kind: 'outcome', turn, ...ifStuck({ kind: 'stuck', detail }) });
    }
  };
  const effects = Promise.all(effectsOf(journal.task, line).map(settle));
  await Promise.race([effects, condition(() => journal.task.turn !== turn || mustGiveWay(journal))]);
  scope.cancel();
  await effects;
}

function isFailedTry({ step, outcome }: StepResult): boolean {
  return step === 'agents' && outcome.kind === 'ran' && outcome.result.kind === 'failed';
}
