import { sleep, upsertMemo, upsertSearchAttributes } from '@temporalio/workflow';
import { ATTRIBUTES, type Notification, type NotificationMemo, UNDELIVERED } from '../contract/index.js';
import { quick } from './proxies.js';

/** The waits between tries: about a day in all. */
const WAITS = ['1s', '2s', '5s', '15s', '1m', '5m', '30m', '2h', '6h', '15h'] as const;

/** Delivers one event to every target that wants it. What has not arrived stays in the memo, for `show`. */
export async function deliverNotification(notification: Notification): Promise<void> {
  const { deliveryId, event } = notification;
  let targets: string[] | null = null;

  for (const wait of [...WAITS, null]) {
    const errors: Record<string, string> = await quick(`deliver ${event.type}`, { forever: true }).notify(
      notification,
      targets,
    );
    const undelivered = Object.entries(errors).map(([target, error]) => ({
      deliveryId,
      event: event.type,
      target,
      error,
      retrying: wait !== null,
    }));
    if (undelivered.length > 0 || targets) {
      upsertMemo({ undelivered } satisfies NotificationMemo);
      upsertSearchAttributes([{ key: ATTRIBUTES.status, value: undelivered.length > 0 ? UNDELIVERED : null }]);
    }
    if (undelivered.length === 0 || wait === null) return;
    targets = Object.keys(errors);
    await sleep(wait, { summary: `try ${targets.join(', ')} again` });
  }
}
