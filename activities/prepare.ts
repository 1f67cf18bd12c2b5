import {
  type EventType,
  type Policy,
  type Prepared,
  resolvePolicy,
  type TaskInput,
} from '../workflows/contract/index.js';
import { startingPosition } from './git/start.js';
import { openStore, type Patience } from './git/store.js';
import type { Settings } from './settings.js';

/** Each agent that a policy names, with the field that names it. */
export function agentsOf(policy: Policy): [field: string, name: string][] {
  const reviewers = policy.stages.flatMap(({ reviewers = [] }, index) =>
    reviewers.map((name): [string, string] => [`policy.stages[${index}].reviewers`, name]),
  );
  return [
    ['policy.worker', policy.worker],
    ...reviewers,
    ['policy.deepWorker', policy.deepWorker],
    ['policy.architect', policy.architect],
  ];
}

export function requireAgents(agents: Settings['agents'], named: [field: string, name: string][]): void {
  const unknown = named.find(([, name]) => !agents.has(name));
  if (unknown)
    throw new Error(`${unknown[0]}: unknown agent "${unknown[1]}". The agents are: ${[...agents.keys()].join(', ')}`);
}

export function policyFor(settings: Settings, overrides: TaskInput['policy']): Policy {
  const policy = resolvePolicy(settings.policy, overrides);
  requireAgents(settings.agents, agentsOf(policy));
  return policy;
}

export function notifiedEvents({ notify }: Settings): EventType[] {
  return [...new Set(notify.flatMap((target) => target.on))];
}

/** Fixes a task's policy and starting point, or throws an error that names what is wrong. Changes nothing. */
export async function prepare(
  settings: Settings,
  patience: Patience,
  taskId: string,
  input: Pick<TaskInput, 'base' | 'branch' | 'policy'>,
): Promise<Prepared> {
  const policy = policyFor(settings, input.policy);
  const position = await startingPosition(await openStore(settings), patience, {
    ...input,
    taskId,
    protect: settings.protect,
  });
  return {
    kind: 'prepared',
    policy,
    position,
    hasChecks: settings.checks.length > 0,
    notifyOn: notifiedEvents(settings),
  };
}
