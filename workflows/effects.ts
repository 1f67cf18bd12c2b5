import { sleep } from '@temporalio/workflow';
import type { Brief, Stuck, Synced } from '../contract/index.js';
import { describeRound, oneLine } from '../text/index.js';
import type { LandingLine } from './landing-line.js';
import { quick, slow } from './proxies.js';
import { positionToVerify } from './rules/approvals.js';
import { briefFor, placeOf } from './rules/briefs.js';
import { ciQuestionOf } from './rules/ci.js';
import { roundOf, unreachable } from './rules/flow.js';
import { followingOf } from './rules/following.js';
import { landingOf } from './rules/landing.js';
import { proposingOf } from './rules/pull-request.js';
import type { Agents, Outcomes, StepResult } from './rules/step.js';
import type { Task } from './rules/task.js';

/** One thing that a step asks of Temporal. */
export interface Effect {
  run(): Promise<StepResult>;
  /** The result if no worker could finish it. A timer has none. */
  ifStuck?(stuck: Stuck): StepResult;
}

/** Temporal takes 4 MB in one message, the activities that start together travel in one, and a brief can reach 1 MB. */
const START_TOGETHER = 3;

export function effectsOf(task: Task, line: LandingLine): Effect[] {
  const { step, position } = task;
  const holdCount = task.holds.count;
  switch (step.kind) {
    case 'prepare': {
      const start = { taskId: position.taskId, ...step.input };
      return [activity('prepare', () => quick('find the base, read the policy').prepare(start))];
    }
    case 'follow':
      return [
        activity('follow', async () => {
          await sleepUntil(step.atMs, `wait for the task ${task.terms.after}`);
          return await quick(`ask after ${task.terms.after}`, { forever: true }).follow(followingOf(task, step));
        }),
      ];
    case 'refresh':
      return [activity('refresh', () => quick('read the configuration').readConfiguration())];
    case 'agents':
      return agentRuns(task, step);
    case 'wait':
      return [timer('wait', step.untilMs, step.why)];
    case 'check':
      return [
        activity('check', () => slow(`${describeRound(roundOf(task))}, checks`, 'checks').runChecks(placeOf(task))),
      ];
    case 'judge':
      return [look('judge', () => quick('look at the branch and the base').syncBranch(position))];
    case 'publish':
      return [
        activity('publish', async () => {
          await sleepUntil(step.delay?.untilMs ?? 0, 'wait for the forge');
          return await quick('put the commit in the pull request').publish(proposingOf(task), !!step.cause);
        }),
      ];
    case 'ci':
      return [
        activity('ci', async () => {
          await sleepUntil(step.atMs, 'wait for CI');
          return await quick('ask after CI').readCi(ciQuestionOf(task, step));
        }),
      ];
    case 'land':
      return [
        activity('land', async () => {
          if (step.delay) await sleepUntil(step.delay.untilMs, 'wait for the forge');
          return await line.land(landingOf(task, step));
        }),
      ];
    case 'open':
      return [look('open', () => quick(`update the branch for hold ${holdCount + 1}`).syncBranch(position))];
    case 'hold':
      return [timer('hold', step.remindAtMs, `hold ${holdCount} waits for a decision; next reminder`)];
    case 'remind':
      return [look('remind', () => quick('look for a merge before reminding').syncBranch(position))];
    case 'verify': {
      const approved = positionToVerify(task, step.approval);
      return [look('verify', () => quick('see that the branch is at the approved commit').syncBranch(approved))];
    }
    case 'finish': {
      const summary = `end as ${step.status}, remove the checkouts`;
      const fate = step.removeBranch ? 'remove' : step.status === 'merged' ? 'leave' : 'publish';
      return [look('finish', () => quick(summary).finish(position, fate))];
    }
    case 'done':
      return [];
    default:
      return unreachable(step);
  }
}

function activity<Kind extends 'prepare' | 'follow' | 'refresh' | 'check' | 'publish' | 'ci' | 'land'>(
  step: Kind,
  run: () => Promise<Outcomes[Kind]>,
): Effect {
  return {
    run: async () => ({ step, outcome: (await run()) as unknown }) as StepResult,
    ifStuck: (outcome) => ({ step, outcome }),
  };
}

function look(step: 'judge' | 'open' | 'remind' | 'verify' | 'finish', run: () => Promise<Synced>): Effect {
  return {
    run: async () => ({ step, outcome: await run() }),
    ifStuck: (branch) => ({ step, outcome: { branch } }),
  };
}

function timer(step: 'wait' | 'hold', untilMs: number, summary: string): Effect {
  return {
    async run() {
      await sleepUntil(untilMs, summary);
      return { step, outcome: null };
    },
  };
}

async function sleepUntil(untilMs: number, summary: string): Promise<void> {
  if (untilMs > Date.now()) await sleep(untilMs - Date.now(), { summary });
}

function agentRuns(task: Task, { role, slots }: Agents): Effect[] {
  const briefs = slots.filter(({ state }) => state.kind === 'running').map((slot) => briefFor(task, role, slot));
  // Each timer starts when the one before has fired, so no two fire together however late the worker is.
  let inLine = Promise.resolve();
  return briefs.map((brief, index): Effect => {
    const { run, agent } = brief;
    return {
      async run() {
        if (index > 0 && index % START_TOGETHER === 0)
          inLine = inLine.then(() => sleep(1, { summary: 'start the next reviewers' }));
        await inLine;
        const result = await slow(describeRun(brief), role).runAgent(brief);
        if (!('usage' in result)) return { step: 'agents', outcome: { ...result, run } };
        return { step: 'agents', outcome: { kind: 'ran', by: { run, role, agent }, result } };
      },
      ifStuck: (stuck) => ({ step: 'agents', outcome: { ...stuck, run } }),
    };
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
