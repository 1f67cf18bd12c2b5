import type { Environment } from '../host/environment.js';
import { without, workerEnvironment } from '../host/environment.js';
import { MIN_SECRET_LENGTH } from '../host/secrets/secrets.js';
import { holdsSecret } from '../host/secrets/variables.js';
import type { AgentRun, Settings } from '../project/settings.js';

const MODEL_PROVIDER = /^(ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|COPILOT|AWS_BEARER)_/;

function holdsAny(value: string, secrets: string[]): boolean {
  return secrets.some((secret) => (secret.length < MIN_SECRET_LENGTH ? value === secret : value.includes(secret)));
}

type Where = Pick<AgentRun, 'taskId' | 'stage' | 'phase' | 'round'>;

/** The worker's own environment, less the way to Temporal and the notification secrets. */
export function agentEnvironment(settings: Settings, role: string, where: Where): Environment {
  return {
    ...without(
      workerEnvironment(),
      (name, value) => /^(TEMPORAL|LASTWORD)_/.test(name) || holdsAny(value, settings.withheld),
    ),
    LASTWORD_ROLE: role,
    LASTWORD_TASK: where.taskId,
    LASTWORD_STAGE: where.stage,
    LASTWORD_PHASE: where.phase,
    LASTWORD_ROUND: String(where.round),
  };
}

/** `setup` and checks run code that an agent wrote, so they do not get the agents' keys either. */
export function shellEnvironment(
  settings: Settings,
  role: 'setup' | 'format' | 'check',
  where: Where,
  baseCommit: string,
): Environment {
  const isModelKey = (name: string, value: string): boolean =>
    (MODEL_PROVIDER.test(name) && holdsSecret(name, value)) || holdsAny(value, settings.agentSecrets);
  return { ...without(agentEnvironment(settings, role, where), isModelKey), CI: 'true', LASTWORD_BASE: baseCommit };
}
