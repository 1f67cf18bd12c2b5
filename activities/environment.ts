import QuickLRU from 'quick-lru';
import type { Environment } from '../host/environment.js';
import { without, workerEnvironment } from '../host/environment.js';
import { MIN_SECRET_LENGTH } from '../host/secrets/secrets.js';
import { holdsSecret } from '../host/secrets/variables.js';
import type { AgentRun, Settings } from '../project/settings.js';
import { lendsPackages, withoutShellHabits, withWholeGitSettings } from './sandbox/borrowed-variables.js';

const MODEL_PROVIDER = /^(ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|COPILOT|AWS_BEARER)_/;

function holdsAny(value: string, secrets: string[]): boolean {
  return secrets.some((secret) => (secret.length < MIN_SECRET_LENGTH ? value === secret : value.includes(secret)));
}

type Where = Pick<AgentRun, 'taskId' | 'stage' | 'phase' | 'round'>;

/** The worker's own environment, less the way to Temporal and the notification secrets. */
export function agentEnvironment(settings: Settings, role: string, where: Where): Environment {
  return {
    ...without(
      withoutShellHabits(workerEnvironment()),
      (name, value) => /^(TEMPORAL|LASTWORD)_/.test(name) || holdsAny(value, settings.withheld),
    ),
    LASTWORD_ROLE: role,
    LASTWORD_TASK: where.taskId,
    LASTWORD_STAGE: where.stage,
    LASTWORD_PHASE: where.phase,
    LASTWORD_ROUND: String(where.round),
  };
}

export type LineRole = 'setup' | 'format' | 'check';

/**
 * The recipe's lines run code that an agent wrote, so they get no secret but those that `sandbox.env`
 * names. With no sandbox they could read any, and only the agents' keys are kept from them.
 */
export function shellEnvironment(
  settings: Settings,
  role: LineRole,
  where: Where,
  baseCommit: string,
): { env: Environment; withheld: string[] } {
  const { sandbox } = settings;
  const isWithheld = (name: string, value: string): boolean =>
    isSecretVariable(settings, name, value) &&
    (sandbox ? !sandbox.env.includes(name) : MODEL_PROVIDER.test(name) || holdsAny(value, settings.agentSecrets));
  const all = agentEnvironment(settings, role, where);
  const isLent = (name: string): boolean =>
    !!sandbox && !sandbox.env.includes(name) && lendsPackages(name, all[name] ?? '');
  const env = without(all, (name, value) => isWithheld(name, value) || isLent(name));
  return {
    env: { ...withWholeGitSettings(env), CI: 'true', LASTWORD_BASE: baseCommit },
    withheld: Object.keys(all).filter((name) => !Object.hasOwn(env, name) && !isLent(name)),
  };
}

/** lastword's own never are, though a task's id may look like one. */
export function isSecretVariable({ agentSecrets }: Settings, name: string, value: string): boolean {
  return !name.startsWith('LASTWORD_') && (holdsAny(value, agentSecrets) || looksSecret(name, value));
}

/** The worker's variables hardly change, and each is judged by many rules. */
const judged = new QuickLRU<string, boolean>({ maxSize: 1000 });

function looksSecret(name: string, value: string): boolean {
  return judged.getOrInsertComputed(`${name}=${value}`, () => holdsSecret(name, value));
}
