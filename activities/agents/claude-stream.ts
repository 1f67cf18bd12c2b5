import { z } from 'zod';
import { oneLine, shorten } from '../../text/index.js';
import { AgentError, kindOfHttpStatus } from './errors.js';
import { jsonLines, trailingJson } from './json.js';
import type { Ended } from './launch.js';
import type { Listener } from './program-run.js';

/** Its codes for what neither another try nor a short wait mends. The last is the API's: a spend cap comes as a 429. */
const REFUSALS = [
  'authentication_failed',
  'oauth_org_not_allowed',
  'cloud_credential_error',
  'account_on_hold',
  'verification_required',
  'billing_error',
  'model_not_found',
  'invalid_request',
  'enforced_spend_limit_reached',
];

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
  api_error_code: z.string().nullish().catch(null),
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
  z.object({ type: z.literal('system'), subtype: z.literal('api_retry'), error_status: z.number().nullish() }),
  resultSchema,
]);

/** What Claude Code has said so far. */
export class ClaudeStream {
  private result?: z.infer<typeof resultSchema>;
  private error?: string | null;
  private resetsAt?: Date;

  constructor(private readonly run: Listener) {}

  readonly read = jsonLines(eventSchema, (event) => {
    if (event.type === 'result') {
      this.result = event;
      const tokens = (name: string): number => Number(event.usage?.[name]) || 0;
      const inputTokens =
        tokens('input_tokens') + tokens('cache_read_input_tokens') + tokens('cache_creation_input_tokens');
      this.run.reportUsage({ inputTokens, outputTokens: tokens('output_tokens'), usd: event.total_cost_usd ?? null });
    } else if (event.type === 'rate_limit_event') {
      const { status, resetsAt } = event.rate_limit_info;
      this.resetsAt = status === 'rejected' && resetsAt ? new Date(resetsAt * 1000) : undefined;
    } else if (event.type === 'system') {
      this.run.log(`[the model gave ${event.error_status ?? 'no answer'}; asking again]`);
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
      REFUSALS.some((code) => code === this.error || code === result.api_error_code) ||
      /^error_max_/.test(result.subtype ?? '');
    throw new AgentError(refused ? 'permanent' : kindOfHttpStatus(result.api_error_status), message, this.resetsAt);
  }

  /** Of the tools that can change a file, those that it was refused. */
  get deniedTools(): string[] {
    const denied = this.result?.permission_denials?.map((denial) => denial.tool_name) ?? [];
    return ['Bash', 'Edit', 'Write'].filter((tool) => denied.includes(tool));
  }
}
