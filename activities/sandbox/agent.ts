import type { SandboxSettings } from '../../contract/index.js';
import { sandboxOfAgent } from '../../contract/index.js';
import type { Environment } from '../../host/environment.js';
import type { Confinement } from '../../host/sandbox/confinement.js';
import type { Agent, AgentRun, Job } from '../../project/settings.js';
import type { ProgramRun } from '../agents/launch.js';
import { agentEnvironment } from '../environment.js';
import { projectConfinement, workingSurroundings } from './confinement.js';

/** The environment and the confinement of an agent's run. */
export async function surroundingsOf(
  job: Job,
  agent: Exclude<Agent, { kind: 'function' }>,
  run: AgentRun,
): Promise<Pick<ProgramRun, 'env' | 'confinement' | 'sharedSecrets'>> {
  const sandbox = sandboxOfAgent(job.settings, agent.name);
  const usual = agentEnvironment(job.settings, run.role, run);
  const { confinement, env } = sandbox
    ? await confine(job, sandbox, agent, run, usual)
    : { confinement: null, env: usual };
  return { confinement, env: { ...env, ...agent.env }, sharedSecrets: sandbox ? sandbox.env : [] };
}

async function confine(
  job: Job,
  sandbox: Exclude<SandboxSettings, false>,
  agent: Agent,
  { role, cwd }: AgentRun,
  env: Environment,
): Promise<{ confinement: Confinement; env: Environment }> {
  // A command agent needs the network for its model, and may build what it reviews.
  if (role === 'worker' || agent.kind === 'command')
    return await workingSurroundings(job, sandbox, { cwd, env, hasCopies: role === 'worker' });
  const readOnly = { ...sandbox, read: [...sandbox.read, ...sandbox.write], write: [] };
  const confinement = await projectConfinement(job, readOnly, { read: [cwd], write: [] });
  return { confinement: { ...confinement, network: 'private' }, env };
}
