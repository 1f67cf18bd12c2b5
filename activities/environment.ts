import { isSecretName, MIN_SECRET_LENGTH } from './secrets.js';
import type { AgentRun, Settings } from './settings.js';

export type Environment = Record<string, string>;

/** These would point git at the repository of whatever started the worker, such as a hook. */
const GIT_LOCATION =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX|NAMESPACE)$/;
const MODEL_PROVIDER = /^(ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|COPILOT)_/;

export function without(env: NodeJS.ProcessEnv, drop: (name: string, value: string) => boolean): Environment {
  return Object.fromEntries(
    Object.entries(env).filter((entry): entry is [string, string] => !drop(entry[0], entry[1] ?? '')),
  );
}

export function workerEnvironment(): Environment {
  return without(process.env, (name) => GIT_LOCATION.test(name));
}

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
  role: 'setup' | 'check',
  where: Where,
  baseCommit: string,
): Environment {
  const isModelKey = (name: string, value: string): boolean =>
    (MODEL_PROVIDER.test(name) && isSecretName(name)) || holdsAny(value, settings.agentSecrets);
  return { ...without(agentEnvironment(settings, role, where), isModelKey), LASTWORD_BASE: baseCommit };
}
