import QuickLRU from 'quick-lru';
import type { Response } from 'undici';
import { fetchOutward, retryAfterOf } from '../../host/http.js';
import { parseJson } from '../../host/json.js';
import { messageOf, oneLine } from '../../text/index.js';

const TIMEOUT_MS = 30_000;
/** What GitHub asks for when it names no time. */
const RATE_LIMIT_MS = 60_000;
const LONGEST_WAIT_MS = 3600_000;

/** The forge is down, slow or rate limited. Only waiting helps. */
export class UnavailableError extends Error {
  constructor(
    message: string,
    readonly waitMs = 0,
  ) {
    super(message);
  }
}

/** The forge answered, and said no. */
export class ForgeError extends Error {
  constructor(
    call: string,
    readonly status: number,
    readonly said: string,
  ) {
    const hint = status === 401 || status === 403 ? ' Check forge.token with: lastword doctor' : '';
    super(`The forge refused ${call} (HTTP ${status}): ${said.replace(/\.?$/, '.')}${hint}`);
  }
}

/** For `catch`: undefined for these answers. */
export function ifStatus(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof ForgeError && statuses.includes(error.status)) return undefined;
    throw error;
  };
}

/** What all calls with one token share. */
export class Session {
  /** GitHub does not count a call that it answers with "not modified". */
  readonly answers = new QuickLRU<string, Answer & { etag: string }>({ maxSize: 1000 });
  limitedUntilMs = 0;
  /** How far the forge's clock is surely ahead of this one. */
  aheadMs = 0;
  login?: string;
}

export interface Answer<T = unknown> {
  body: T;
  hasNext: boolean;
}

/** A forge's JSON API. It repeats no call: whoever does must first look for what the last try left. */
export class Api {
  constructor(
    private readonly root: string,
    private readonly token: string,
    readonly session: Session,
    private readonly signal: AbortSignal,
  ) {}

  async get<T>(path: string): Promise<T> {
    return (await this.page<T>(path)).body;
  }

  async page<T>(path: string): Promise<Answer<T>> {
    const known = this.session.answers.get(path);
    return await this.call('GET', path, undefined, known && { 'if-none-match': known.etag }, async (response) => {
      if (known && response.status === 304) return known as Answer<T>;
      const answer = {
        body: await jsonOf<T>(response),
        hasNext: /rel="next"/.test(response.headers.get('link') ?? ''),
      };
      const etag = response.headers.get('etag');
      if (etag) this.session.answers.set(path, { ...answer, etag });
      return answer;
    });
  }

  send<T>(method: 'POST' | 'PATCH' | 'PUT' | 'DELETE', path: string, body?: object): Promise<T> {
    return this.call(method, path, body, {}, jsonOf<T>);
  }

  /** The end of a text of any size. */
  tail(path: string, bytes: number): Promise<string> {
    return this.call('GET', path, undefined, {}, async ({ body }) => {
      let end = Buffer.alloc(0);
      for await (const chunk of body ?? []) end = Buffer.concat([end, chunk]).subarray(-bytes);
      // Part of a line could hold part of a secret, which nothing would recognise.
      return end.length < bytes ? end.toString() : end.toString().replace(/^.*\n/, '');
    });
  }

  /** A time of the forge's, on this machine's clock. */
  localMs(time: string): number {
    return Date.parse(time) - this.session.aheadMs;
  }

  private async call<T>(
    method: string,
    path: string,
    body: object | undefined,
    headers: Record<string, string> | undefined,
    read: (response: Response) => Promise<T>,
  ): Promise<T> {
    const sentMs = Date.now();
    if (sentMs < this.session.limitedUntilMs) throw this.rateLimited();
    try {
      const response = await fetchOutward(path.startsWith('/') ? `${this.root}${path}` : path, {
        method,
        body: body && JSON.stringify(body),
        signal: AbortSignal.any([this.signal, AbortSignal.timeout(TIMEOUT_MS)]),
        // A redirect may turn a write into a read. To another host, `fetch` sends no token.
        redirect: method === 'GET' ? 'follow' : 'manual',
        headers: {
          accept: 'application/json',
          authorization: `token ${this.token}`,
          'user-agent': 'lastword',
          ...(body && { 'content-type': 'application/json' }),
          ...headers,
        },
      });
      this.setClock(response, sentMs);
      if (response.ok || response.status === 304) return await read(response);
      throw await this.errorOf(`${method} ${path.replace(/\?.*/, '')}`, response);
    } catch (error) {
      this.signal.throwIfAborted();
      if (error instanceof ForgeError || error instanceof UnavailableError) throw error;
      throw new UnavailableError(`the forge did not answer: ${messageOf((error as Error).cause ?? error)}`);
    }
  }

  /** The header is in whole seconds, and was written at some time during the call. */
  private setClock({ headers, redirected }: Response, sentMs: number): void {
    const dateMs = Date.parse(headers.get('date') ?? '');
    if (dateMs && !redirected)
      this.session.aheadMs = Math.max(dateMs - Date.now(), Math.min(dateMs + 1000 - sentMs, 0));
  }

  private async errorOf(call: string, response: Response): Promise<Error> {
    const { status, statusText, headers } = response;
    const { message = statusText, errors } = (parseJson(await response.text()) ?? {}) as Complaint;
    const reasons = Array.isArray(errors) ? errors.map((each) => each.message ?? JSON.stringify(each)) : [];
    const said = oneLine([message, ...reasons].join(': ').replaceAll(this.token, '[redacted]'), 500);
    const isSpent = headers.get('x-ratelimit-remaining') === '0';
    const askedMs = retryAfterOf(response);
    if (status === 429 || (status === 403 && (isSpent || askedMs || /rate limit/i.test(said)))) {
      const resetMs = Number(headers.get('x-ratelimit-reset')) * 1000 - this.session.aheadMs - Date.now();
      const waitMs = askedMs ?? (isSpent && resetMs > -RATE_LIMIT_MS ? Math.max(resetMs, 1000) : RATE_LIMIT_MS);
      this.session.limitedUntilMs = Date.now() + Math.min(waitMs, LONGEST_WAIT_MS);
      return this.rateLimited();
    }
    return status >= 500 || status === 408
      ? new UnavailableError(`the forge answered ${call} with HTTP ${status}`, Math.min(askedMs ?? 0, LONGEST_WAIT_MS))
      : new ForgeError(call, status, said);
  }

  private rateLimited(): UnavailableError {
    return new UnavailableError("the forge's rate limit is reached", this.session.limitedUntilMs - Date.now());
  }
}

interface Complaint {
  message?: string;
  errors?: { message?: string }[];
}

async function jsonOf<T>(response: Response): Promise<T> {
  const text = await response.text();
  const body = text ? parseJson(text) : null;
  if (body === undefined) throw new UnavailableError("the answer is not the forge's API; see that forge.url is right");
  return body as T;
}
