import type { Policy, TaskInput } from '../../contract/index.js';
import { resolvePolicy } from '../../contract/index.js';
import type { Settings } from '../settings.js';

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
