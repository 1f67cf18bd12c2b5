import { unescape as unescapeUrl } from 'node:querystring';
import type { Notification } from '../../contract/index.js';
import { withTimeout } from '../../host/abort.js';
import { workerEnvironment } from '../../host/environment.js';
import { fetchOutward } from '../../host/http.js';
import { Tail } from '../../host/process/output.js';
import { describeExit, runProcess } from '../../host/process/run.js';
import { signerOf } from '../../host/signer.js';
import type { Job, Target } from '../../project/settings.js';
import { accountOf, accountText, messageOf, oneLine } from '../../text/index.js';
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
  // Before anything is escaped or cut, which would hide a secret from the redactor.
  const redacted: Notification = JSON.parse(JSON.stringify(notification), (_, field) =>
    typeof field === 'string' ? job.redact(field) : field,
  );
  const errors: Record<string, string> = {};
  const tries = targets.map((target) =>
    withTimeout(job.signal, target.kind === 'command' ? COMMAND_TIMEOUT_MS : HTTP_TIMEOUT_MS, (signal, timedOut) =>
      deliver({ ...job, signal }, target, redacted).catch((error: Error) => {
        errors[target.name] = timedOut() ? 'timed out' : oneLine(job.redact(causeOf(error)), 500);
      }),
    ),
  );
  await Promise.all(tries);
  return errors;
}

/** fetch says only that it failed. Its cause says why: for a host with several addresses, once for each. */
function causeOf(error: Error): string {
  const cause = error.cause ?? error;
  return (cause instanceof AggregateError ? cause.errors : [cause]).map(messageOf).join('; ');
}

/** The body of a webhook, and the standard input of a command. It is the event, with the rest beside it. */
function bodyOf({ deliveryId, event, state }: Notification): string {
  return JSON.stringify({ ...event, deliveryId, state, account: accountText(accountOf(state)) });
}

async function deliver(job: Job, target: Target, notification: Notification): Promise<void> {
  const { deliveryId, event, state } = notification;
  switch (target.kind) {
    case 'slack': {
      const message = slackMessage(accountOf(state), `${event.type}, delivery ${deliveryId}`);
      return await post(job, target.url, JSON.stringify(message), {});
    }
    case 'webhook': {
      const [body, now] = [bodyOf(notification), new Date()];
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
      const input = `${bodyOf(notification)}\n`;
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

async function post({ signal }: Job, url: string, body: string, headers: Record<string, string>): Promise<void> {
  // fetch refuses a URL that holds a user or a password.
  const { origin, pathname, search, username, password } = new URL(url);
  const login = (username || password) && Buffer.from(unescapeUrl(`${username}:${password}`)).toString('base64');
  // A redirect would turn the POST into a GET, and count as delivered.
  const response = await fetchOutward(`${origin}${pathname}${search}`, {
    method: 'POST',
    body,
    signal,
    redirect: 'manual',
    headers: { 'content-type': 'application/json', ...(login && { authorization: `Basic ${login}` }), ...headers },
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
}
