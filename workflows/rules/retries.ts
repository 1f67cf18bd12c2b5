import type { Failure, RetrySettings } from '../../contract/index.js';
import { isoTime } from './flow.js';
import type { AgentSlot } from './step.js';

const MAX_BACKOFF_MS = 15 * 60 * 1000;
const MAX_RATE_LIMIT_WAIT_MS = 6 * 3600 * 1000;

export function newSlot(name: string): AgentSlot {
  return {
    name,
    agent: name,
    run: 0,
    failures: 0,
    rateLimits: 0,
    rateLimitWaitMs: 0,
    complaint: null,
    state: { kind: 'due', atMs: 0 },
  };
}

/** What follows a try that failed: another try, the fallback, a wait, or giving up. */
export function afterFailure(slot: AgentSlot, failure: Failure, retry: RetrySettings, nowMs: number): AgentSlot {
  const fallback = slot.agent === slot.name ? retry.fallback : null;
  const backoffMs = (earlier: number): number => Math.min(retry.backoffMs * 4 ** earlier, MAX_BACKOFF_MS);
  const stop = (detail: string): AgentSlot => ({ ...slot, state: { kind: 'stopped', reason: 'agent_failed', detail } });
  const fallBackOrStop = (how: string): AgentSlot =>
    fallback
      ? { ...newSlot(slot.name), agent: fallback, run: slot.run }
      : stop(`${slot.agent} ${how}: ${failure.message}`);

  switch (failure.kind) {
    case 'engine':
      return { ...slot, state: { kind: 'stopped', reason: 'blocked', detail: failure.message } };
    case 'setup':
      return stop(failure.message);
    case 'permanent':
      return fallBackOrStop('cannot run');
    case 'rate_limit': {
      const waitMs = Math.max((failure.resetsAtMs ?? 0) - nowMs, backoffMs(slot.rateLimits));
      if (fallback || slot.rateLimitWaitMs + waitMs > MAX_RATE_LIMIT_WAIT_MS) {
        const until = failure.resetsAtMs ? `, until ${isoTime(failure.resetsAtMs)}` : '';
        return fallBackOrStop(`is rate limited for more than six hours${until}`);
      }
      return {
        ...slot,
        rateLimits: slot.rateLimits + 1,
        rateLimitWaitMs: slot.rateLimitWaitMs + waitMs,
        state: { kind: 'due', atMs: nowMs + waitMs },
      };
    }
    case 'bad_reply':
    case 'transient': {
      const failures = slot.failures + 1;
      if (failures >= retry.attempts) return fallBackOrStop(failures === 1 ? 'failed' : `failed ${failures} times`);
      return failure.kind === 'bad_reply'
        ? { ...slot, failures, complaint: failure.message, state: { kind: 'due', atMs: nowMs } }
        : { ...slot, failures, state: { kind: 'due', atMs: nowMs + backoffMs(slot.failures) } };
    }
  }
}
