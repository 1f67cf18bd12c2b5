import { durationMs } from '../../contract/index.js';
import type { Agent, AgentFunction } from '../settings.js';
import { withOwnScript } from './own-files.js';
import { describeUnknownAgent } from './policy.js';
import { type AgentConfig, type Config, defaultAgentConfig, PROGRAMS } from './schema.js';
import type { Variables } from './variables.js';

/** The built-in programs, the configuration's agents and those given as functions, by name. */
export function resolveAgents(
  configs: Config['agents'],
  functions: Record<string, AgentFunction>,
  dir: string,
  variables: Variables,
): Map<string, Agent> {
  const { problems } = variables;
  const callable = new Map(Object.entries(functions).map(([name, run]) => [name.toLowerCase(), run]));
  const agents = new Map<string, Agent>();
  for (const name of new Set([...PROGRAMS, ...Object.keys(configs), ...callable.keys()])) {
    const given = (Object.hasOwn(configs, name) && configs[name]) || defaultAgentConfig;
    const agent = resolveAgent(name, given, callable.get(name), dir, variables);
    if (agent) agents.set(name, agent);
    else problems.push(`agents.${name}: needs "use" (${PROGRAMS.join(' or ')}) or "command"`);
  }
  for (const [name, { retry }] of agents) {
    const field = `agents.${name}.fallback`;
    if (retry.fallback === name) problems.push(`${field}: must be another agent`);
    if (retry.fallback && !agents.has(retry.fallback))
      problems.push(describeUnknownAgent(field, retry.fallback, agents));
  }
  return agents;
}

function resolveAgent(
  name: string,
  config: AgentConfig,
  run: AgentFunction | undefined,
  dir: string,
  variables: Variables,
): Agent | undefined {
  const retry = { attempts: config.attempts, backoffMs: durationMs(config.backoff), fallback: config.fallback ?? null };
  const common = { name, timeoutMs: durationMs(config.timeout), retry };
  if (run) return { ...common, kind: 'function', run };
  const env = Object.fromEntries(
    Object.entries(config.env).map(([key, value]) => [key, variables.expand(`agents.${name}.env.${key}`, value, key)]),
  );
  if (config.command) return { ...common, kind: 'command', command: withOwnScript(config.command, dir), env };
  const kind = config.use ?? PROGRAMS.find((program) => program === name);
  return kind && { ...common, kind, env, model: config.model ?? null, args: config.args ?? [] };
}
