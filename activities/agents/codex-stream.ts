import { z } from 'zod';
import type { Failure } from '../../contract/index.js';
import { describeDuration, shorten } from '../../text/index.js';
import { AgentError, kindOfHttpStatus } from './errors.js';
import { jsonLines, trailingJson } from './json.js';
import type { Ended } from './launch.js';
import type { Listener } from './program-run.js';

/** Codex waits for as long as it is told to. A short wait is cheaper than a lost run; a long one is the workflow's. */
const LONGEST_WAIT_MS = 45_000;

/** For RUST_LOG. Its events do not tell a wait from a model that thinks, and this part of its log does. */
export const LOG_OF_WAITS = 'codex_otel.trace_safe[{retry.delay_ms}]=trace';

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

const RATE_LIMIT = /(^|: )(You.ve hit your usage limit|rate limit exceeded)/;
const OUTAGE =
  /(^|: )(stream disconnected|Connection failed|Error while reading|request timed out|internal error|We.re currently experiencing high demand|Selected model is at capacity|Flex capacity unavailable)/;

/**
 * Codex gives its errors no code. Those that pass have fixed phrases, in its `protocol/src/error.rs`, or it has
 * tried again itself. Any other is a refusal, often in the provider's own words.
 */
function kindOfError(message: string, wasRetried: boolean): Failure['kind'] {
  if (RATE_LIMIT.test(message)) return 'rate_limit';
  const status = /(?:unexpected status|last status:) (\d{3})/.exec(message)?.[1];
  if (status) return kindOfHttpStatus(Number(status));
  return wasRetried || OUTAGE.test(message) ? 'transient' : 'permanent';
}

/** What Codex has said so far. */
export class CodexStream {
  private lastMessage = '';
  private completed = false;
  private error?: string;
  /** The error after which it last asked the model again. */
  private retried?: string;
  /** Aborts, with the error to report, when Codex begins a long wait. */
  readonly givenUp = new AbortController();

  constructor(private readonly run: Listener) {}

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
        this.retried = /^Reconnecting\.\.\. \d+\/\d+ \((.*)\)$/s.exec(event.message)?.[1] ?? this.retried;
        return this.run.log(event.message);
    }
  });

  readonly readStderr = (block: string): void => {
    for (const [, digits] of block.matchAll(/event\.name="codex\.retry" .*?retry\.delay_ms=(\d{1,15})/g)) {
      const waitMs = Number(digits);
      if (waitMs <= LONGEST_WAIT_MS) continue;
      const message = `the model's provider asked it to wait ${describeDuration(Math.ceil(waitMs / 1000) * 1000)}`;
      this.givenUp.abort(new AgentError('rate_limit', message, new Date(Date.now() + waitMs)));
    }
  };

  reply(ended: Ended): unknown {
    if (this.completed && ended.code === 0) return trailingJson(this.lastMessage);
    this.givenUp.signal.throwIfAborted();
    throw this.error
      ? new AgentError(kindOfError(this.error, this.error === this.retried), this.error)
      : new AgentError('transient', ended.description);
  }
}
