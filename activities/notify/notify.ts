import type { DeliveryFailure, Notification } from '../../contract/index.js';
import { withTimeout } from '../../host/abort.js';
import { workerEnvironment } from '../../host/environment.js';
import { Tail } from '../../host/process/output.js';
import { describeExit, runProcess } from '../../host/process/run.js';
import { signerOf } from '../../host/signer.js';
import { notificationLink } from '../../project/links.js';
import type { Job, Target } from '../../project/settings.js';
import { accountOf, accountText, messageOf, oneLine } from '../../text/index.js';
import { post, RefusedError } from './post.js';
import { slackMessage } from './slack.js';

const HTTP_TIMEOUT_MS = 15_000;
const COMMAND_TIMEOUT_MS = 120_000;

/** Tries each target that wants the event, side by side. Returns how it failed with each that did not take it. */
export async function notify(
  job: Job,
  notification: Notification,
  only: string[] | null,
): Promise<Record<string, DeliveryFailure>> {
  const targets = job.settings.notify.filter(
    ({ name, on }) => on.includes(notification.event.type) && (!only || only.includes(name)),
  );
  // Before anything is escaped or cut, which would hide a secret from the redactor.
  const redacted: Notification = JSON.parse(JSON.stringify(notification), (_, field) =>
    typeof field === 'string' ? job.redact(field) : field,
  );
  const failures: Record<string, DeliveryFailure> = {};
  const tries = targets.map((target) =>
    withTimeout(job.signal, target.kind === 'command' ? COMMAND_TIMEOUT_MS : HTTP_TIMEOUT_MS, (signal, timedOut) =>
      deliver({ ...job, signal }, target, redacted).catch((error: Error) => {
        const advice = error instanceof RefusedError ? error.advice : undefined;
        const cause = timedOut() && !advice ? 'timed out' : causeOf(error);
        failures[target.name] = { error: oneLine(job.redact(cause), 500), ...advice };
      }),
    ),
  );
  await Promise.all(tries);
  return failures;
}

/** fetch says only that it failed. Its cause says why: for a host with several addresses, once for each. */
function causeOf(error: Error): string {
  const cause = error.cause ?? error;
  return (cause instanceof AggregateError ? cause.errors : [cause]).map(messageOf).join('; ');
}

/** The body of a webhook, and the standard input of a command. It is the event, with the rest beside it. */
function bodyOf({ deliveryId, event, state }: Notification, url?: string): string {
  return JSON.stringify({ ...event, deliveryId, state, url: url ?? null, account: accountText(accountOf(state)) });
}

async function deliver(job: Job, target: Target, notification: Notification): Promise<void> {
  const { deliveryId, event, state } = notification;
  const url = notificationLink(job.settings, state.id);
  switch (target.kind) {
    case 'slack': {
      const message = slackMessage(accountOf(state), `${event.type}, delivery ${deliveryId}`, url);
      return await post(job, target.url, JSON.stringify(message), {});
    }
    case 'webhook': {
      const [body, now] = [bodyOf(notification, url), new Date()];
      return await post(job, target.url, body, {
        'webhook-id': deliveryId,
        'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
        ...(target.secret && { 'webhook-signature': signerOf(target.secret).sign(deliveryId, now, body) }),
      });
    }
    case 'command': {
      const output = new Tail(400);
      const keep = (block: string): void => output.add(job.redact(block));
      const env = { ...workerEnvironment(), LASTWORD_TASK: state.id, LASTWORD_EVENT: event.type };
      const input = `${bodyOf(notification, url)}\n`;
      const exit = await runProcess({
        command: target.command,
        cwd: job.settings.dir,
        env,
        input,
        signal: job.signal,
        onStdout: keep,
        onStderr: keep,
      });
      if (exit.code !== 0) throw new Error([describeExit(exit), String(output).trim()].filter(Boolean).join(': '));
    }
  }
}
