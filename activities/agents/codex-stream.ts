import { z } from 'zod';
import type { Failure } from '../../contract/index.js';
import { shorten } from '../../text/index.js';
import { AgentError, kindOfHttpStatus } from './errors.js';
import { jsonLines, trailingJson } from './json.js';
import type { Ended, Listener } from './launch.js';

/** Codex waits out a rate limit in silence, for as long as it is told to. A short wait is cheaper than a lost run. */
const RATE_LIMIT_PATIENCE_MS = 45_000;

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

/** What Codex has said so far. */
export class CodexStream {
  private lastMessage = '';
  private completed = false;
  private error?: string;
  private patience?: NodeJS.Timeout;
  /** Aborts when Codex has waited too long on a rate limit. */
  readonly givenUp = new AbortController();

  constructor(private readonly run: Listener) {}

  readonly read = jsonLines(eventSchema, (event) => {
    if (event.type !== 'error') this.forgetError();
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
        if (kindOfError(event.message) === 'rate_limit')
          this.patience ??= setTimeout(() => this.givenUp.abort(), RATE_LIMIT_PATIENCE_MS).unref();
    }
  });

  private forgetError(): void {
    clearTimeout(this.patience);
    this.patience = undefined;
    this.error = undefined;
  }

  reply(ended: Ended): unknown {
    if (this.completed && ended.code === 0) return trailingJson(this.lastMessage);
    throw this.error
      ? new AgentError(kindOfError(this.error), this.error)
      : new AgentError('transient', ended.description);
  }
}
