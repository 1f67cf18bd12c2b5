import type { Policy, TaskInput } from '../../contract/index.js';
import { resolvePolicy } from '../../contract/index.js';
import type { Agent, Settings } from '../settings.js';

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

export function describeUnknownAgent(field: string, name: string, agents: Settings['agents']): string {
  return `${field}: unknown agent "${name}". The agents are: ${[...agents.keys()].join(', ')}`;
}

export function policyFor(settings: Settings, overrides: TaskInput['policy']): Policy {
  const policy = resolvePolicy(settings.policy, overrides);
  for (const [field, name] of agentsOf(policy))
    if (!settings.agents.has(name)) throw new Error(describeUnknownAgent(field, name, settings.agents));
  return policy;
}

/** The agents that a policy names, and their fallbacks. */
export function agentsUsed({ agents }: Settings, policy: Policy): Agent[] {
  const used = new Set(agentsOf(policy).flatMap(([, name]) => [name, agents.get(name)?.retry.fallback]));
  return [...agents.values()].filter(({ name }) => used.has(name));
}

/** Says so if the budget leaves agents unbounded. */
export function budgetGap(settings: Settings, policy: Policy): string | undefined {
  if (policy.budget.usd === undefined || policy.budget.minutes !== undefined) return undefined;
  const unpriced = agentsUsed(settings, policy).filter(({ kind }) => ['codex', 'command'].includes(kind));
  if (unpriced.length === 0) return undefined;
  const names = unpriced.map(({ name }) => name).join(', ');
  return `The budget in "usd" does not bind agents that report no cost (${names}). Add "minutes" to policy.budget.`;
}
