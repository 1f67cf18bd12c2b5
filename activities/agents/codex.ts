import { lstat, realpath, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessMissing, withTemporaryFolder } from '../../host/files.js';
import { locateProgram } from '../../host/programs.js';
import { requireCodexSandbox } from '../../host/sandbox/agent-programs.js';
import { codexProfile } from '../../host/sandbox/codex-profile.js';
import { alsoWriting } from '../../host/sandbox/confinement.js';
import { temporaryVariables } from '../../host/sandbox/enter.js';
import { makeWritableFolders } from '../../host/sandbox/sandbox.js';
import type { ProgramSettings } from '../../project/settings.js';
import { skillsIn } from './codex-skills.js';
import { CodexStream, LOG_OF_WAITS } from './codex-stream.js';
import { AgentError } from './errors.js';
import { launch, MAX_REPLY_LENGTH } from './launch.js';
import { type ProgramRun, refuseArgs, withheldNames } from './program-run.js';
import { replyJsonSchema } from './reply-schema.js';

const REPLACES_SANDBOX =
  /^(-s|--sandbox|--yolo|--dangerously-bypass-approvals-and-sandbox|(-c|--config=)?(sandbox_mode|default_permissions))/;

async function configFor(run: ProgramRun): Promise<string[]> {
  const skills = (await skillsIn(run.cwd, run.confinement?.own.write ?? [])).map(
    (path) => `{path=${JSON.stringify(path)},enabled=false}`,
  );
  const config = {
    approval_policy: '"never"',
    // Nothing in the checkout configures it. The base's guidance is in the prompt.
    projects: `{${JSON.stringify(await realpath(run.cwd))}={trust_level="untrusted"}}`,
    project_doc_max_bytes: '0',
    'skills.include_instructions': 'false',
    // It would still load one that the prompt names as `$name`, which a worker's summary can do.
    ...(skills.length > 0 && { 'skills.config': `[${skills.join()}]` }),
    // A connected app or a plugin could write where the sandbox does not reach.
    ...(run.role !== 'worker' && { 'features.apps': 'false', 'features.plugins': 'false' }),
    // Either would run the user's start-up files, and hand each command the keys that those export.
    allow_login_shell: 'false',
    'features.shell_snapshot': 'false',
    'shell_environment_policy.exclude': JSON.stringify([...withheldNames(run, run.env), 'RUST_LOG']),
    // Codex's own RUST_LOG also asks for LOG_OF_WAITS. Its commands get only the user's.
    ...(run.env.RUST_LOG && { 'shell_environment_policy.set.RUST_LOG': JSON.stringify(run.env.RUST_LOG) }),
  };
  return Object.entries(config).flatMap(([key, value]) => ['-c', `${key}=${value}`]);
}

async function sandboxFor({ confinement, env, commandEnv, cwd }: ProgramRun, temporary: string): Promise<string[]> {
  if (!confinement) return ['-s', 'danger-full-access'];
  const codex = locateProgram('codex', env, cwd);
  // Codex reads files by running commands. In a sandbox that cannot start, a reviewer would judge unseen code.
  await Promise.all([requireCodexSandbox(codex, env), makeWritableFolders(confinement)]);
  const variables = Object.entries({ ...commandEnv, ...temporaryVariables(temporary) });
  return [
    ...(await codexProfile(alsoWriting(confinement, temporary), codex, env)),
    ...variables.flatMap(([name, value]) => ['-c', `shell_environment_policy.set.${name}=${JSON.stringify(value)}`]),
  ];
}

/** Its sandbox keeps a worker from these, and starts no command if one is a link. Codex would not say so. */
async function refuseLinkedSettings({ role, confinement, cwd }: ProgramRun): Promise<void> {
  if (role !== 'worker' || !confinement) return;
  for (const name of ['.agents', '.codex'])
    if ((await unlessMissing(lstat(join(cwd, name))))?.isSymbolicLink())
      throw new AgentError(
        'permanent',
        `its sandbox cannot work where ${name} is a link. Make that a folder, with links inside it`,
      );
}

export async function runCodex(run: ProgramRun, { model, args }: ProgramSettings): Promise<unknown> {
  refuseArgs(run, args, REPLACES_SANDBOX);
  await refuseLinkedSettings(run);
  return await withTemporaryFolder(async (temporary) => {
    const schemaFile = join(temporary, 'reply.schema.json');
    await writeFile(schemaFile, replyJsonSchema(run.role, { strict: true }));
    const command = [
      ...['codex', 'exec', '--json', '--ephemeral', '--ignore-rules', '--output-schema', schemaFile],
      ...(await sandboxFor(run, temporary)),
      ...(await configFor(run)),
      ...['--disable', 'hooks', '--disable', 'unbounded_connection_retries'],
      ...[...(model ? ['-m', model] : []), ...args, '-'],
    ];
    const stream = new CodexStream(run);
    const signal = AbortSignal.any([run.signal, stream.givenUp.signal]);
    const env = { ...run.env, RUST_LOG: `${run.env.RUST_LOG || 'error'},${LOG_OF_WAITS}` };
    const reading = { onStdout: stream.read, onStderr: stream.readStderr, maxLineLength: MAX_REPLY_LENGTH };
    return stream.reply(await launch({ ...run, env, signal }, command, reading));
  });
}
