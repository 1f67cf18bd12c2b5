import { realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isSecretName } from '../../host/secrets/names.js';
import type { ProgramSettings } from '../../project/settings.js';
import { scratchDirOf } from '../workspace/checkout/agent-repository.js';
import { CodexStream } from './codex-stream.js';
import { launch, MAX_REPLY_LENGTH, type ProgramRun } from './launch.js';
import { replyJsonSchema } from './reply-schema.js';
import { usesSandbox } from './sandbox.js';

function commandFor(run: ProgramRun, { model, args }: ProgramSettings, sandboxed: boolean): string[] {
  const schemaFile = join(scratchDirOf(run.cwd), 'reply.schema.json');
  writeFileSync(schemaFile, replyJsonSchema(run.role, { strict: true }));
  const confined = run.role === 'worker' ? 'workspace-write' : 'read-only';
  const config = {
    approval_policy: '"never"',
    // Nothing in the checkout configures it. The base's guidance is in the prompt.
    projects: `{${JSON.stringify(realpathSync(run.cwd))}={trust_level="untrusted"}}`,
    project_doc_max_bytes: '0',
    'skills.include_instructions': 'false',
    // A connected app or a plugin could write where the sandbox does not reach.
    ...(run.role !== 'worker' && { 'features.apps': 'false', 'features.plugins': 'false' }),
    // Test suites listen on loopback.
    'sandbox_workspace_write.network_access': 'true',
    'shell_environment_policy.exclude': JSON.stringify(Object.keys(run.env).filter(isSecretName)),
  };
  return [
    ...['codex', 'exec', '--json', '--ephemeral', '--ignore-rules', '--output-schema', schemaFile],
    // Codex reads files by running commands. In a sandbox that cannot start, a reviewer would judge unseen code.
    ...['-s', sandboxed ? confined : 'danger-full-access'],
    ...Object.entries(config).flatMap(([key, value]) => ['-c', `${key}=${value}`]),
    ...['--disable', 'hooks', '--disable', 'unbounded_connection_retries'],
    ...[...(model ? ['-m', model] : []), ...args, '-'],
  ];
}

export async function runCodex(run: ProgramRun, agent: ProgramSettings): Promise<unknown> {
  const command = commandFor(run, agent, await usesSandbox('codex', run, agent));
  const stream = new CodexStream(run);
  const signal = AbortSignal.any([run.signal, stream.givenUp.signal]);
  return stream.reply(
    await launch({ ...run, signal }, command, { onStdout: stream.read, maxLineLength: MAX_REPLY_LENGTH }),
  );
}
