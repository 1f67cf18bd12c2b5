import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { z } from 'zod';
import type { Environment } from '../../host/environment.js';
import { parseJson } from '../../host/json.js';
import type { Access, View } from '../../host/sandbox/access.js';
import { isVisible } from '../../host/sandbox/access.js';
import { readOptionalTextFile } from '../../host/text-file.js';

/**
 * They say how to log in, and to which model. Claude Code judges their values, as it does for a worker.
 * Not `effortLevel`: handed over, it would also bind the newer models, for which a worker ignores it.
 */
const MODEL_SETTINGS = `
  apiKeyHelper proxyAuthHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh
  forceLoginMethod forceLoginOrgUUID model modelOverrides modelSettings fallbackModel availableModels
  enforceAvailableModels switchModelsOnFlag maxEffortLevel alwaysThinkingEnabled`
  .trim()
  .split(/\s+/);

/** The part of the user's settings that reaches the model. Hooks are left out: they would run the checkout's scripts. */
const loginSchema = z
  .object({
    ...Object.fromEntries(MODEL_SETTINGS.map((name) => [name, z.unknown().optional()])),
    env: z.record(z.string(), z.coerce.string()).optional().catch(undefined),
  })
  .catch({});

const configDirOf = (env: Environment): string => env.CLAUDE_CONFIG_DIR ?? join(env.HOME ?? homedir(), '.claude');

/** `--restricted` ignores the user's settings, so a reviewer is handed these. */
export async function loginSettings(env: Environment): Promise<z.infer<typeof loginSchema>> {
  const json = await readOptionalTextFile(join(configDirOf(env), 'settings.json'));
  return loginSchema.parse(parseJson(json));
}

/** The public registries of JavaScript, Python, Rust, Go, the JVM, Ruby, .NET and PHP. */
const REGISTRIES = `
  *.npmjs.org *.yarnpkg.com jsr.io *.jsr.io pypi.org *.pythonhosted.org crates.io *.crates.io
  proxy.golang.org sum.golang.org repo.maven.apache.org repo1.maven.org *.gradle.org
  rubygems.org *.rubygems.org *.nuget.org *.packagist.org`
  .trim()
  .split(/\s+/);

/** These add to the user's own settings, which is where another domain is allowed. `viewFile` holds `view`. */
export function sandboxSettings({ rules }: View, viewFile: string, secrets: string[]): object {
  const paths = (wanted: (access: Access) => boolean): string[] =>
    rules.filter(({ path, access }) => path !== '/' && wanted(access)).map(({ path }) => path);
  const guard = [process.execPath, createRequire(import.meta.url).resolve('#claude-guard'), viewFile];
  // The user's settings may set Node's options. If the guard cannot start, only status 2 stops the tool.
  const command = `NODE_OPTIONS= ${quote(guard)} || exit 2`;
  return {
    sandbox: {
      enabled: true,
      failIfUnavailable: true,
      allowUnsandboxedCommands: false,
      filesystem: {
        denyRead: paths((access) => !isVisible(access)),
        allowRead: paths(isVisible),
        allowWrite: paths((access) => access === 'write'),
      },
      network: {
        allowedDomains: REGISTRIES,
        // Test suites listen on loopback.
        allowLocalBinding: true,
        // The host's are hidden with the files. Its own filter would refuse a test's too, and fails under
        // Ubuntu's AppArmor: https://github.com/anthropic-experimental/sandbox-runtime/issues/429
        allowAllUnixSockets: process.platform === 'linux',
      },
      credentials: { envVars: secrets.map((name) => ({ name, mode: 'deny' })) },
    },
    hooks: { PreToolUse: [{ matcher: 'Read|Glob|Grep|Edit|Write', hooks: [{ type: 'command', command }] }] },
  };
}
