import type { SandboxSettings } from '../../contract/index.js';
import { sandboxOfAgent } from '../../contract/index.js';
import { type Environment, without } from '../../host/environment.js';
import { isSecretName } from '../../host/secrets/names.js';
import type { Agent, AgentRun, Job } from '../../project/settings.js';
import type { ProgramRun } from '../agents/program-run.js';
import { agentEnvironment, isSecretVariable } from '../environment.js';
import { projectSurroundings, type Surroundings, workingSurroundings } from './surroundings.js';

export async function surroundingsOfAgent(
  job: Job,
  agent: Exclude<Agent, { kind: 'function' }>,
  run: AgentRun,
): Promise<Pick<ProgramRun, 'env' | 'commandEnv' | 'confinement' | 'isWithheld'>> {
  const sandbox = sandboxOfAgent(job.settings, agent.name);
  const usual = agentEnvironment(job.settings, run.role, run);
  // With no sandbox there is no `sandbox.env` to pass on a database's URL with, and a command could read it anyway.
  if (!sandbox) return { confinement: null, env: { ...usual, ...agent.env }, commandEnv: {}, isWithheld: isSecretName };

  const { confinement, env, caches = {} } = await confine(job, sandbox, agent, run, usual);
  const isWithheld = (name: string, value: string): boolean =>
    !sandbox.env.includes(name) && (isSecretName(name) || isSecretVariable(job.settings, name, value));
  const commandEnv = without(
    caches,
    (name, value) => name in agent.env || (agent.kind !== 'command' && isWithheld(name, value)),
  );
  return { confinement, env: { ...env, ...agent.env }, commandEnv, isWithheld };
}

async function confine(
  job: Job,
  sandbox: Exclude<SandboxSettings, false>,
  agent: Agent,
  { role, cwd }: AgentRun,
  env: Environment,
): Promise<Surroundings> {
  // A command agent needs the network for its model, and may build what it reviews.
  if (role === 'worker' || agent.kind === 'command')
    return await workingSurroundings(job, sandbox, { cwd, env, hasCopies: role === 'worker' });
  const readOnly = { ...sandbox, read: [...sandbox.read, ...sandbox.write], write: [] };
  const usual = await projectSurroundings(job, readOnly, { read: [cwd], write: [] }, env);
  return { ...usual, confinement: { ...usual.confinement, network: 'private' } };
}
