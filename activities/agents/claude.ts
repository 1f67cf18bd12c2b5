import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { type Environment, without } from '../../host/environment.js';
import { withTemporaryFolder } from '../../host/files.js';
import { viewFor } from '../../host/process/errands.js';
import { locateProgram } from '../../host/programs.js';
import { requireClaudeSandbox } from '../../host/sandbox/agent-programs.js';
import { alsoWriting, type Confinement } from '../../host/sandbox/confinement.js';
import { temporaryVariables } from '../../host/sandbox/enter.js';
import { makeWritableFolders } from '../../host/sandbox/sandbox.js';
import { isSecretName } from '../../host/secrets/names.js';
import { readOptionalTextFile } from '../../host/text-file.js';
import type { ProgramSettings } from '../../project/settings.js';
import { loginSettings, sandboxSettings } from './claude-settings.js';
import { ClaudeStream } from './claude-stream.js';
import { launch, MAX_REPLY_LENGTH } from './launch.js';
import { watchPlaceholders } from './placeholders.js';
import { type ProgramRun, refuseArgs, withheldNames } from './program-run.js';
import { replyJsonSchema } from './reply-schema.js';

const LOGIN = /^(ANTHROPIC|CLAUDE|AWS|GOOGLE|AZURE)_/;
/** Its sandbox sets these to a proxy of its own, which is a command's only way out. */
const PROXY = /^(https?|all|ftp|grpc)_proxy$/i;
const REPLACES_SANDBOX = /^--settings\b/;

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
    ...without(run.env, (name, value) => isSecretName(name) && !LOGIN.test(name) && run.isWithheld(name, value)),
    // Every run starts with a fresh context.
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
    // It would attach any file that the prompt names as `@path`, past its sandbox, and the prompt quotes agents' output.
    CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
    ...agent.env,
  };
}

export async function runClaude(given: ProgramRun, agent: ProgramSettings): Promise<unknown> {
  if (given.role === 'worker') refuseArgs(given, agent.args, REPLACES_SANDBOX);
  const run = { ...given, env: environmentFor(given, agent) };
  const { env: loginEnv, ...login } = await loginSettings(run.env);
  const secrets = withheldNames(run, { ...run.env, ...loginEnv }).filter((name) => /^\w+$/.test(name));
  const unset = ['CLAUDE_ENV_FILE', ...secrets.filter((name) => !PROXY.test(name))];
  // Any user can read arguments, and a worker can rewrite what is in its checkout.
  return await withTemporaryFolder(async (dir) => {
    // It runs this before each command, with or without a sandbox.
    await writeFile(join(dir, 'env.sh'), await commandPreamble(run, unset));
    const env = { ...run.env, CLAUDE_ENV_FILE: join(dir, 'env.sh') };
    if (run.role !== 'worker') return await converse({ ...run, env: { ...env, ...loginEnv } }, agent, dir, login);
    if (!run.confinement) return await converse({ ...run, env }, agent, dir, {});

    const sandboxed = await sandboxFor(run.confinement, env, dir, secrets);
    const removePlaceholders = await watchPlaceholders(run.cwd);
    return await converse({ ...run, env: sandboxed.env }, agent, dir, sandboxed.settings).finally(removePlaceholders);
  });
}

async function commandPreamble({ env, commandEnv }: ProgramRun, unset: string[]): Promise<string> {
  const users = env.CLAUDE_ENV_FILE && (await readOptionalTextFile(env.CLAUDE_ENV_FILE));
  const exports = Object.entries(commandEnv).map(([name, value]) => `export ${name}=${quote([value])}`);
  return [`unset ${unset.join(' ')}`, ...exports, users ?? '', ''].join('\n');
}

async function sandboxFor(
  confinement: Confinement,
  given: Environment,
  dir: string,
  secrets: string[],
): Promise<{ env: Environment; settings: object }> {
  const [temporary, viewFile] = [join(dir, 't'), join(dir, 'view.json')];
  const [env] = await Promise.all([requireClaudeSandbox(given), mkdir(temporary), makeWritableFolders(confinement)]);
  // Its commands search by running it.
  const scripts = [locateProgram('claude', env, '/')];
  const view = await viewFor({ ...alsoWriting(confinement, temporary), scripts }, env);
  await writeFile(viewFile, JSON.stringify(view));
  return {
    // A first-level bash whose input is a socket runs ~/.bashrc, and would tell each command that it is hidden.
    env: { ...env, ...temporaryVariables(temporary), CLAUDE_CODE_TMPDIR: temporary, SHLVL: '2' },
    settings: sandboxSettings(view, viewFile, secrets),
  };
}

async function converse(run: ProgramRun, agent: ProgramSettings, dir: string, settings: object): Promise<unknown> {
  const stream = new ClaudeStream(run);
  const settingsFile = join(dir, 'settings.json');
  await writeFile(settingsFile, JSON.stringify(settings));
  const ended = await launch(run, commandFor(run, agent, settingsFile), {
    onStdout: stream.read,
    maxLineLength: MAX_REPLY_LENGTH,
    interruptFirst: true,
  });
  if (stream.deniedTools.length > 0) run.reportDenial(`it was denied the use of ${stream.deniedTools.join(', ')}`);
  return stream.reply(ended);
}
