import { sandboxOfAgent } from '../../contract/index.js';
import { withPackageCaches } from '../../host/sandbox/package-caches.js';
import { packageCacheOf } from '../../project/package-cache.js';
import type { Agent, AgentRun, Job } from '../../project/settings.js';
import type { ProgramRun } from '../agents/launch.js';
import { agentEnvironment } from '../environment.js';
import { projectConfinement } from './confinement.js';

/** The environment and the confinement of an agent's run. */
export async function surroundingsOf(
  job: Job,
  agent: Exclude<Agent, { kind: 'function' }>,
  run: AgentRun,
): Promise<Pick<ProgramRun, 'env' | 'confinement' | 'sharedSecrets'>> {
  const { role, cwd } = run;
  const sandbox = sandboxOfAgent(job.settings, agent.name);
  const env = agentEnvironment(job.settings, role, run);
  if (!sandbox) return { env: { ...env, ...agent.env }, confinement: null, sharedSecrets: [] };

  const sharedSecrets = sandbox.env;
  if (role !== 'worker' && agent.kind !== 'command') {
    const reading = await projectConfinement(
      job,
      { ...sandbox, write: [], read: [...sandbox.read, ...sandbox.write] },
      { read: [cwd], write: [] },
    );
    return { env: { ...env, ...agent.env }, confinement: { ...reading, network: 'private' }, sharedSecrets };
  }
  const packages = await packageCacheOf(cwd);
  return {
    env: { ...(await withPackageCaches(env, packages, cwd)), ...agent.env },
    confinement: await projectConfinement(job, sandbox, { read: [], write: [cwd, packages] }),
    sharedSecrets,
  };
}
