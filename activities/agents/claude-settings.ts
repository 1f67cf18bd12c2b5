import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import type { Environment } from '../../host/environment.js';
import { parseJson } from '../../host/json.js';
import { isSecretName } from '../../host/secrets/names.js';

const text = z.string().optional().catch(undefined);

/** The part of the user's settings that reaches the model. Hooks are left out: they would run the checkout's scripts. */
const loginSchema = z
  .object({
    apiKeyHelper: text,
    awsAuthRefresh: text,
    awsCredentialExport: text,
    gcpAuthRefresh: text,
    model: text,
    env: z.record(z.string(), z.coerce.string()).optional().catch(undefined),
  })
  .catch({});

const homeOf = (env: Environment): string => env.HOME ?? homedir();
const configDirOf = (env: Environment): string => env.CLAUDE_CONFIG_DIR ?? join(homeOf(env), '.claude');

/** `--restricted` ignores the user's settings, so a reviewer is handed these. */
export function loginSettings(env: Environment): z.infer<typeof loginSchema> {
  const file = join(configDirOf(env), 'settings.json');
  return existsSync(file) ? loginSchema.parse(parseJson(readFileSync(file, 'utf8'))) : {};
}

/** The variables that Claude Code may have, and its commands may not. */
export function secretNames(env: Environment): string[] {
  return Object.keys({ ...env, ...loginSettings(env).env }).filter((name) => /^\w+$/.test(name) && isSecretName(name));
}

/** These add to the user's own sandbox settings, which is where a domain is allowed. */
export function sandboxSettings(env: Environment): object {
  const logins = [
    ...['.credentials.json', 'settings.json'].map((name) => join(configDirOf(env), name)),
    join(env.CLAUDE_CONFIG_DIR ?? homeOf(env), '.claude.json'),
    join(env.CODEX_HOME ?? join(homeOf(env), '.codex'), 'auth.json'),
  ];
  return {
    enabled: true,
    failIfUnavailable: true,
    allowUnsandboxedCommands: false,
    // Test suites listen on loopback.
    network: { allowLocalBinding: true },
    credentials: {
      envVars: secretNames(env).map((name) => ({ name, mode: 'deny' })),
      files: logins.map((path) => ({ path, mode: 'deny' })),
    },
  };
}
