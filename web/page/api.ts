import type { SignedOut } from '../api/shapes.js';

/** Projects under one host share the storage. */
export const TOKEN_KEY = `lastword-token ${new URL(document.baseURI).pathname}`;

/** The status is 0 if the server could not be reached. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }

  /** Asking again would give the same answer. */
  get isFinal(): boolean {
    return this.status >= 400 && this.status < 500;
  }
}

export const OFFLINE = new ApiError(0, 'The server cannot be reached.');

export const asApiError = (error: unknown): ApiError => (error instanceof ApiError ? error : OFFLINE);

export const listeners = { onSignedOut: (_how: SignedOut): void => {} };

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const token = localStorage.getItem(TOKEN_KEY);
  const headers = {
    ...(init.body && { 'content-type': 'application/json' }),
    ...(token && { authorization: `Bearer ${token}` }),
  };
  const response = await fetch(path, { ...init, headers }).catch(() => Promise.reject(OFFLINE));
  if (response.ok) return response;
  // What is not JSON comes from a proxy, whose server is away.
  const body = await response
    .clone()
    .json()
    .catch(() => Promise.reject(OFFLINE));
  // A refused decision is a receipt.
  if (body.status === 'refused') return response;
  if (body.signIn && token === localStorage.getItem(TOKEN_KEY)) {
    localStorage.removeItem(TOKEN_KEY);
    listeners.onSignedOut(body);
  }
  throw new ApiError(response.status, body.error);
}

export async function get<T>(path: string, signal?: AbortSignal): Promise<T> {
  return await (await request(path, { signal })).json();
}

export async function post<T>(path: string, body: object = {}): Promise<T> {
  return await (await request(path, { method: 'POST', body: JSON.stringify(body) })).json();
}

export function withQuery(path: string, query: Record<string, string | number | null | undefined>): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value || value === 0 ? [[name, String(value)]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

/** `crypto.randomUUID` is missing over plain HTTP. */
export function randomId(): string {
  return [...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join('');
}
