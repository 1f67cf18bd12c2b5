import { realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { type Failure, shorten } from '../../workflows/contract/index.js';
import { scratchDirOf } from '../git/agent-repository.js';
import { isSecretName } from '../secrets.js';
import type { ProgramSettings } from '../settings.js';
import { AgentError, kindOfHttpStatus } from './errors.js';
import { type Ended, jsonLines, launch, type ProgramRun } from './launch.js';
import { replyJsonSchema } from './reply-schema.js';
import { trailingJson } from './trailing-json.js';

const itemSchema = z.object({
  type: z.string(),
  text: z.string().optional(),
  command: z.string().optional(),
  aggregated_output: z.string().optional(),
  changes: z.array(z.object({ path: z.string(), kind: z.string() })).optional(),
});

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['item.started', 'item.completed']), item: itemSchema }),
  z.object({
    type: z.literal('turn.completed'),
    usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }).optional().catch(undefined),
  }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal('error'), message: z.string() }),
]);

/** Codex gives its errors no code. These are its own fixed phrases, read only from its error events, never from the model. */
function kindOfError(message: string): Failure['kind'] {
  if (/^You.ve hit your usage limit/.test(message)) return 'rate_limit';
  if (/^(Quota exceeded|Missing environment variable)/.test(message)) return 'permanent';
  return kindOfHttpStatus(Number(/(?:unexpected status|last status:) (\d{3})/.exec(message)?.[1]));
}

function commandFor(run: ProgramRun, { model, args, sandbox, env }: ProgramSettings): string[] {
  const schemaFile = join(scratchDirOf(run.cwd), 'reply.schema.json');
  writeFileSync(schemaFile, replyJsonSchema(run.role, { strict: true }));
  const workerMode = sandbox ? 'workspace-write' : 'danger-full-access';
  const config = {
    approval_policy: '"never"',
    // Nothing in the checkout configures it. The base's guidance is in the prompt.
    projects: `{${JSON.stringify(realpathSync(run.cwd))}={trust_level="untrusted"}}`,
    project_doc_max_bytes: '0',
    'skills.include_instructions': 'false',
    // Test suites listen on loopback.
    'sandbox_workspace_write.network_access': 'true',
    'shell_environment_policy.exclude': JSON.stringify(Object.keys({ ...run.env, ...env }).filter(isSecretName)),
  };
  return [
    ...[
      'codex',
      'exec',
      '--json',
      '-s',
      run.role === 'worker' ? workerMode : 'read-only',
      '--ephemeral',
      '--ignore-rules',
    ],
    ...Object.entries(config).flatMap(([key, value]) => ['-c', `${key}=${value}`]),
    ...['--disable', 'hooks', '--disable', 'unbounded_connection_retries', '--output-schema', schemaFile],
    ...[...(model ? ['-m', model] : []), ...args, '-'],
  ];
}

/** What the stream has said so far. */
export class CodexStream {
  private lastMessage = '';
  private completed = false;
  private error?: string;
  /** Aborts when Codex starts to wait out a rate limit, which it would do in silence for as long as it is told to. */
  readonly givenUp = new AbortController();

  constructor(private readonly run: Pick<ProgramRun, 'log' | 'reportUsage' | 'redact'>) {}

  readonly read = jsonLines(eventSchema, (event) => {
    switch (event.type) {
      case 'item.started':
        if (event.item.command) this.run.log(`> ${event.item.command}`);
        return;
      case 'item.completed': {
        const { type, text, aggregated_output: output, changes } = event.item;
        if (type === 'agent_message') this.lastMessage = text ?? '';
        const edits = changes?.map(({ kind, path }) => `> ${kind} ${path}`).join('\n');
        return this.run.log(text ?? edits ?? shorten(this.run.redact(output ?? ''), 4000));
      }
      case 'turn.completed':
        this.completed = true;
        return this.run.reportUsage({
          inputTokens: event.usage?.input_tokens,
          outputTokens: event.usage?.output_tokens,
        });
      case 'turn.failed':
        this.error = event.error.message;
        return;
      case 'error':
        this.run.log(event.message);
        if (kindOfError(event.message) === 'transient') return;
        this.error = event.message;
        if (kindOfError(event.message) === 'rate_limit') this.givenUp.abort();
    }
  });

  reply(ended: Ended): unknown {
    if (this.completed && ended.code === 0) return trailingJson(this.lastMessage);
    throw this.error
      ? new AgentError(kindOfError(this.error), this.error)
      : new AgentError('transient', ended.description);
  }
}

export async function runCodex(run: ProgramRun, agent: ProgramSettings): Promise<unknown> {
  const stream = new CodexStream(run);
  const signal = AbortSignal.any([run.signal, stream.givenUp.signal]);
  return stream.reply(
    await launch({ ...run, signal }, commandFor(run, agent), { ...run.env, ...agent.env }, stream.read),
  );
}
