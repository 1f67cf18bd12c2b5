import { accountOf, messageOf, type Notification, oneLine } from '../../workflows/contract/index.js';
import { workerEnvironment } from '../environment.js';
import { Tail } from '../process/output.js';
import { describeExit, runProcess, withTimeout } from '../process/run.js';
import type { Job, Target } from '../settings.js';
import { signerOf } from './signer.js';
import { slackMessage } from './slack.js';

const HTTP_TIMEOUT_MS = 15_000;
const COMMAND_TIMEOUT_MS = 120_000;

/** Tries each target that wants the event, side by side. Returns the error of each that did not take it. */
export async function notify(
  job: Job,
  notification: Notification,
  only: string[] | null,
): Promise<Record<string, string>> {
  const targets = job.settings.notify.filter(
    ({ name, on }) => on.includes(notification.event.type) && (!only || only.includes(name)),
  );
  const errors: Record<string, string> = {};
  const tries = targets.map((target) =>
    withTimeout(job.signal, target.kind === 'command' ? COMMAND_TIMEOUT_MS : HTTP_TIMEOUT_MS, (signal, timedOut) =>
      deliver({ ...job, signal }, target, notification).catch((error: Error) => {
        errors[target.name] = timedOut() ? 'timed out' : oneLine(job.redact(messageOf(error.cause ?? error)), 500);
      }),
    ),
  );
  await Promise.all(tries);
  return errors;
}

/** The body of a webhook, and the standard input of a command. It is the event, with the rest beside it. */
function bodyOf({ deliveryId, event, state, account }: Notification): Record<string, unknown> {
  return { ...event, deliveryId, state, account };
}

async function deliver(job: Job, target: Target, notification: Notification): Promise<void> {
  const { deliveryId, event, state } = notification;
  const json = (value: unknown): string =>
    JSON.stringify(value, (_, field) => (typeof field === 'string' ? job.redact(field) : field));
  switch (target.kind) {
    case 'slack':
      return await post(
        job,
        target.url,
        json(slackMessage(accountOf(state), `${event.type}, delivery ${deliveryId}`)),
        {},
      );
    case 'webhook': {
      const [body, now] = [json(bodyOf(notification)), new Date()];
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
      const input = `${json(bodyOf(notification))}\n`;
      const exit = await runProcess({
        command: target.command,
        cwd: job.settings.dir,
        env,
        input,
        signal: job.signal,
        onStdout: keep,
        onStderr: keep,
      });
      if (exit.code !== 0) throw new Error(`${describeExit(exit)} ${output}`);
    }
  }
}

async function post({ signal }: Job, url: string, body: string, headers: Record<string, string>): Promise<void> {
  // A redirect would turn the POST into a GET, and count as delivered.
  const response = await fetch(url, {
    method: 'POST',
    body,
    signal,
    redirect: 'manual',
    headers: { 'content-type': 'application/json', ...headers },
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
}
