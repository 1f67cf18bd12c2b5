import type { Dispatcher, RequestInit, Response } from 'undici';
import { isLoopback } from '../client/connection.js';

let proxied: Dispatcher | undefined;
/** Node's own would use the proxy too, under `NODE_USE_ENV_PROXY`. */
let direct: Dispatcher | undefined;

/** `fetch`, by way of the proxy that the usual variables name, in either case. Loopback goes direct. */
export async function fetchOutward(url: string, init: RequestInit = {}): Promise<Response> {
  const { fetch, Agent, EnvHttpProxyAgent } = await import('undici');
  if (isLoopback(new URL(url).host)) {
    direct ??= new Agent();
    return await fetch(url, { ...init, dispatcher: direct });
  }
  proxied ??= new EnvHttpProxyAgent();
  return await fetch(url, { ...init, dispatcher: proxied });
}

/** The header holds seconds or a date. */
export function retryAfterOf({ headers }: Response): number | undefined {
  const value = headers.get('retry-after')?.trim() ?? '';
  const ms = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return ms > 0 ? Math.min(ms, Number.MAX_SAFE_INTEGER) : undefined;
}
