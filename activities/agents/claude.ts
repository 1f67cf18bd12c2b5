import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Environment, without } from '../../host/environment.js';
import { isSecretName } from '../../host/secrets/names.js';
import type { ProgramSettings } from '../../project/settings.js';
import { loginSettings, sandboxSettings, secretNames } from './claude-settings.js';
import { ClaudeStream } from './claude-stream.js';
import { launch, MAX_REPLY_LENGTH, type ProgramRun } from './launch.js';
import { watchPlaceholders } from './placeholders.js';
import { replyJsonSchema } from './reply-schema.js';
import { usesSandbox } from './sandbox.js';

const LOGIN = /^(ANTHROPIC|CLAUDE|AWS|GOOGLE|AZURE)_/;

// The file tools run outside the sandbox, so they are allowed only in the checkout. There, reading needs no rule.
// In a rule, `/` is the folder that it started in, while `./` would follow the shell's `cd`.
const WORKER_ACCESS = [
  ...['--tools', 'Bash,Edit,Write,Read,Glob,Grep', '--allowedTools', 'Bash,Edit(/**)'],
  ...['--setting-sources', 'user'],
];
const READER_ACCESS = ['--tools', 'Read,Glob,Grep', '--restricted'];

function commandFor({ role }: ProgramRun, { model, args }: ProgramSettings, settingsFile: string): string[] {
  return [
    ...['claude', '-p', '--output-format', 'stream-json', '--verbose', '--permission-mode', 'dontAsk'],
    ...(role === 'worker' ? WORKER_ACCESS : READER_ACCESS),
    ...['--strict-mcp-config', '--no-session-persistence', '--settings', settingsFile],
    ...['--json-schema', replyJsonSchema(role), ...(model ? ['--model', model] : []), ...args],
  ];
}

function environmentFor(run: ProgramRun, agent: ProgramSettings): Environment {
  return {
    // Enough to ride out a blip. Its default is three minutes; longer waits are the workflow's, where they are durable.
    CLAUDE_CODE_MAX_RETRIES: '4',
    // It would wait for them before it ends, and a development server never does.
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    ...without(run.env, (name) => isSecretName(name) && !LOGIN.test(name)),
    // Every run starts with a fresh context.
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
    ...agent.env,
  };
}

export async function runClaude(run: ProgramRun, agent: ProgramSettings): Promise<unknown> {
  const env = environmentFor(run, agent);
  if (run.role !== 'worker') {
    const { env: loginEnv, ...login } = loginSettings(env);
    return await converse({ ...run, env: { ...env, ...loginEnv } }, agent, login);
  }
  if (!(await usesSandbox('claude', run, agent))) return await converse({ ...run, env }, agent, {});
  const removePlaceholders = watchPlaceholders(run.cwd);
  return await converse({ ...run, env }, agent, { sandbox: sandboxSettings(env) }).finally(removePlaceholders);
}

async function converse(run: ProgramRun, agent: ProgramSettings, settings: object): Promise<unknown> {
  const stream = new ClaudeStream(run);
  // Any user can read arguments, and a worker can rewrite what is in its checkout.
  const dir = mkdtempSync(join(tmpdir(), 'lastword-claude-'));
  try {
    const [settingsFile, envFile] = [join(dir, 'settings.json'), join(dir, 'env.sh')];
    writeFileSync(settingsFile, JSON.stringify(settings));
    // It runs this before each command, with or without a sandbox.
    writeFileSync(envFile, `unset ${['CLAUDE_ENV_FILE', ...secretNames(run.env)].join(' ')}\n`);
    const ended = await launch(
      { ...run, env: { CLAUDE_ENV_FILE: envFile, ...run.env } },
      commandFor(run, agent, settingsFile),
      { onStdout: stream.read, maxLineLength: MAX_REPLY_LENGTH, interruptFirst: true },
    );
    if (stream.deniedTools.length > 0) run.reportDenial(`it was denied the use of ${stream.deniedTools.join(', ')}`);
    return stream.reply(ended);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
