import { unescape as unescapeUrl } from 'node:querystring';
import type { Response } from 'undici';
import type { DeliveryFailure } from '../../contract/index.js';
import { fetchOutward, retryAfterOf } from '../../host/http.js';
import { REDACTED } from '../../host/secrets/secrets.js';
import type { Job } from '../../project/settings.js';

/** Far more than is shown, so that a secret is whole when it is looked for. */
const ANSWER_BYTES = 64 * 1024;
/** A shorter piece of a URL is a word, and no token. */
const SHORTEST_TOKEN = 8;

/** The receiver answered, with anything but success. */
export class RefusedError extends Error {
  constructor(
    message: string,
    readonly advice: Omit<DeliveryFailure, 'error'>,
  ) {
    super(message);
  }
}

/** Those that answered 410. Standard Webhooks says to send them no more. */
const goneUrls = new Set<string>();

export async function post(job: Job, url: string, body: string, headers: Record<string, string>): Promise<void> {
  if (goneUrls.has(url))
    throw new RefusedError('not sent, after an HTTP 410. Change the URL, or restart the worker', { gone: true });
  // fetch refuses a URL that holds a user or a password.
  const { origin, pathname, search, username, password } = new URL(url);
  const login = (username || password) && Buffer.from(unescapeUrl(`${username}:${password}`)).toString('base64');
  // A redirect would turn the POST into a GET, and count as delivered.
  const response = await fetchOutward(`${origin}${pathname}${search}`, {
    method: 'POST',
    body,
    signal: job.signal,
    redirect: 'manual',
    headers: { 'content-type': 'application/json', ...(login && { authorization: `Basic ${login}` }), ...headers },
  });
  if (response.ok) return await response.body?.cancel();

  const gone = response.status === 410;
  if (gone) goneUrls.add(url);
  const retryAfterMs = retryAfterOf(response);
  // An error page often quotes the request, and the URL may be all that it takes to post there.
  const pieces = [username, ...`${pathname}${search}`.split(/[/?&=]/)];
  const tokens = pieces.filter(({ length }) => length >= SHORTEST_TOKEN);
  const answer = hide(job.redact(await startOfBody(response)), [login, password, ...tokens]).trim();
  throw new RefusedError(`HTTP ${response.status}${answer && `: ${answer}`}`, { gone, retryAfterMs });
}

/** Empty if the body breaks off: the status still counts. */
async function startOfBody({ body }: Response): Promise<string> {
  let read = Buffer.alloc(0);
  try {
    for await (const chunk of body ?? []) {
      read = Buffer.concat([read, chunk]);
      if (read.length >= ANSWER_BYTES) break;
    }
  } catch {
    return '';
  }
  return read.toString('utf8', 0, ANSWER_BYTES);
}

function hide(text: string, secrets: string[]): string {
  return secrets
    .filter(Boolean)
    .flatMap((secret) => [secret, unescapeUrl(secret)])
    .sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
}
