import { z } from 'zod';
import { oneLine, shorten } from '../../workflows/contract/index.js';
import { without } from '../environment.js';
import { isSecretName } from '../secrets.js';
import type { ProgramSettings } from '../settings.js';
import { AgentError, kindOfHttpStatus } from './errors.js';
import { type Ended, jsonLines, launch, type ProgramRun } from './launch.js';
import { replyJsonSchema } from './reply-schema.js';
import { trailingJson } from './trailing-json.js';

const WORKER_TOOLS = 'Bash,Edit,Write,Read,Glob,Grep';
const LOGIN = /^(ANTHROPIC|CLAUDE|AWS|GOOGLE|AZURE)_/;

const blockSchema = z.object({
  type: z.string(),
  text: z.string().optional(),
  name: z.string().optional(),
  input: z.unknown().optional(),
  content: z.unknown().optional(),
});

const resultSchema = z.object({
  type: z.literal('result'),
  is_error: z.boolean(),
  subtype: z.string().optional(),
  result: z.string().nullish(),
  errors: z.array(z.string()).nullish().catch(null),
  api_error_status: z.number().nullish(),
  structured_output: z.unknown().optional(),
  total_cost_usd: z.number().nullish(),
  usage: z.record(z.string(), z.unknown()).nullish(),
  permission_denials: z
    .array(z.object({ tool_name: z.string() }))
    .nullish()
    .catch(null),
});

const eventSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.enum(['assistant', 'user']),
    message: z.object({ content: z.array(blockSchema) }),
    error: z.string().nullish(),
  }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().nullish() }),
  }),
  resultSchema,
]);

function commandFor({ role }: ProgramRun, { model, args, sandbox }: ProgramSettings): string[] {
  const access =
    role === 'worker'
      ? ['--tools', WORKER_TOOLS, '--allowedTools', WORKER_TOOLS, '--setting-sources', 'user']
      : ['--tools', 'Read,Glob,Grep', '--restricted'];
  const settings = role === 'worker' && sandbox ? { sandbox: { enabled: true, allowUnsandboxedCommands: false } } : {};
  return [
    ...['claude', '-p', '--output-format', 'stream-json', '--verbose', '--permission-mode', 'dontAsk', ...access],
    ...['--strict-mcp-config', '--no-session-persistence', '--settings', JSON.stringify(settings)],
    ...['--json-schema', replyJsonSchema(role), ...(model ? ['--model', model] : []), ...args],
  ];
}

/** What the stream has said so far. */
export class ClaudeStream {
  private result?: z.infer<typeof resultSchema>;
  private error?: string | null;
  private resetsAt?: Date;

  constructor(private readonly run: Pick<ProgramRun, 'log' | 'reportUsage' | 'redact'>) {}

  readonly read = jsonLines(eventSchema, (event) => {
    if (event.type === 'result') {
      this.result = event;
      const tokens = (name: string): number => Number(event.usage?.[name]) || 0;
      const inputTokens =
        tokens('input_tokens') + tokens('cache_read_input_tokens') + tokens('cache_creation_input_tokens');
      this.run.reportUsage({ inputTokens, outputTokens: tokens('output_tokens'), usd: event.total_cost_usd ?? null });
    } else if (event.type === 'rate_limit_event') {
      const { status, resetsAt } = event.rate_limit_info;
      if (status === 'rejected' && resetsAt) this.resetsAt = new Date(resetsAt * 1000);
    } else {
      if (event.type === 'assistant') this.error = event.error;
      for (const block of event.message.content) this.run.log(this.describe(block));
    }
  });

  private describe({ type, text, name, input, content }: z.infer<typeof blockSchema>): string {
    const shown = (value: unknown): string =>
      this.run.redact(typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));
    if (type === 'tool_use') return `> ${name} ${oneLine(shown(input), 2000)}`;
    return type === 'tool_result' ? shorten(shown(content), 4000) : (text ?? '');
  }

  /** `is_error` tells a failure, not `subtype` or the exit status alone. */
  reply(ended: Ended): unknown {
    const { result } = this;
    if (!result) throw new AgentError('transient', ended.description);
    if (result.subtype === 'error_max_structured_output_retries') return undefined;
    if (!result.is_error && ended.code === 0) return result.structured_output ?? trailingJson(result.result ?? '');
    const message = result.result ?? result.errors?.join('; ') ?? result.subtype ?? ended.description;
    const refused =
      this.error === 'authentication_failed' ||
      this.error === 'billing_error' ||
      /^error_max_/.test(result.subtype ?? '');
    throw new AgentError(refused ? 'permanent' : kindOfHttpStatus(result.api_error_status), message, this.resetsAt);
  }

  get deniedTools(): string[] {
    return [...new Set(this.result?.permission_denials?.map((denial) => denial.tool_name))];
  }
}

export async function runClaude(run: ProgramRun, agent: ProgramSettings): Promise<unknown> {
  const env = {
    // By default it spends three minutes on a refused login. Longer waits are the workflow's, where they are durable.
    CLAUDE_CODE_MAX_RETRIES: '2',
    ...without(run.env, (name) => isSecretName(name) && !LOGIN.test(name)),
    // Every run starts with a fresh context.
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
    ...agent.env,
  };
  const stream = new ClaudeStream(run);
  const reply = stream.reply(await launch(run, commandFor(run, agent), env, stream.read));
  if (stream.deniedTools.length > 0) run.reportDenial(`it was denied the use of ${stream.deniedTools.join(', ')}`);
  return reply;
}
