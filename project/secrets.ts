import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseEnv } from 'node:util';
import { MIN_SECRET_LENGTH, passwordsIn, secretsIn } from '../host/secrets.js';
import type { Settings } from './settings.js';

export function copySource({ repo, dir }: Settings, path: string): string {
  return join(repo.kind === 'path' ? repo.location : dir, path);
}

/** Replaces every secret that the worker knows of: in its environment, its configuration and the `.env` files it copies. */
export function redactorFor(settings: Settings): (text: string) => string {
  const dotenvs = settings.copy
    .filter((path) => /^\.env\b|\.env$/.test(basename(path)))
    .map((path) => copySource(settings, path))
    .filter((path) => existsSync(path))
    .map((path) => parseEnv(readFileSync(path, 'utf8')) as Record<string, string>);
  const agentEnvs = [...settings.agents.values()].map((agent) => ('env' in agent ? agent.env : {}));
  const values = [
    ...[process.env, ...agentEnvs, ...dotenvs].flatMap(secretsIn),
    ...passwordsIn(settings.repo.location),
    ...settings.withheld,
    ...settings.agentSecrets,
  ];
  // Output is redacted a block of lines at a time, so each line of a secret is one too.
  const forms = values.flatMap((value) => [JSON.stringify(value).slice(1, -1), ...value.split('\n')]);
  const secrets = [...new Set(forms)]
    .filter((form) => form.length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((hidden, secret) => hidden.replaceAll(secret, '[redacted]'), text);
}
