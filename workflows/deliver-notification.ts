import { msToNumber } from '@temporalio/common';
import { sleep, upsertMemo, upsertSearchAttributes } from '@temporalio/workflow';
import {
  ATTRIBUTES,
  type DeliveryFailure,
  type Notification,
  type NotificationMemo,
  UNDELIVERED,
  type Undelivered,
} from '../contract/index.js';
import { quick } from './proxies.js';

/** The waits between tries: about a day in all. */
const WAITS_MS = (['1s', '2s', '5s', '15s', '1m', '5m', '30m', '2h', '6h', '15h'] as const).map(msToNumber);
const LONGEST_RETRY_AFTER_MS = msToNumber('24h');

/** Delivers one event to every target that wants it. What has not arrived stays in the memo, for `show`. */
export async function deliverNotification(notification: Notification): Promise<void> {
  const { deliveryId, event } = notification;
  const undelivered = new Map<string, Undelivered>();

  async function deliver(targets: string[] | null, tries: number): Promise<void> {
    const failures = await quick(`deliver ${event.type}`, { forever: true }).notify(notification, targets);
    for (const target of targets ?? []) undelivered.delete(target);
    // Grouped by wait, so that one target's Retry-After holds up no other.
    const retries = new Map<number, string[]>();
    for (const [target, recorded] of Object.entries<DeliveryFailure | string>(failures)) {
      // A history from 0.1 has only the error.
      const failure = typeof recorded === 'string' ? { error: recorded } : recorded;
      const waitMs = waitAfter(failure, tries);
      const retrying = waitMs !== undefined;
      undelivered.set(target, { deliveryId, event: event.type, target, error: failure.error, retrying });
      if (retrying) retries.getOrInsert(waitMs, []).push(target);
    }
    if (undelivered.size > 0 || targets) publish([...undelivered.values()]);
    await Promise.all(
      [...retries].map(async ([waitMs, again]) => {
        await sleep(waitMs, { summary: `try ${again.join(', ')} again` });
        await deliver(again, tries + 1);
      }),
    );
  }

  await deliver(null, 1);
}

/** Undefined if there is to be no further try. */
function waitAfter({ gone, retryAfterMs = 0 }: DeliveryFailure, tries: number): number | undefined {
  const waitMs = WAITS_MS[tries - 1];
  if (gone || waitMs === undefined) return undefined;
  return Math.max(waitMs, Math.min(retryAfterMs, LONGEST_RETRY_AFTER_MS));
}

function publish(undelivered: Undelivered[]): void {
  upsertMemo({ undelivered } satisfies NotificationMemo);
  upsertSearchAttributes([{ key: ATTRIBUTES.status, value: undelivered.length > 0 ? UNDELIVERED : null }]);
}
