import { join } from 'node:path';
import { inject, onTestFinished } from 'vitest';
import { signInLink } from '../../dist/project/links.js';
import { projectAt } from '../../dist/project/project.js';
import { serve } from '../../dist/web/serve.js';
import { world } from './world.ts';

export const tokenOf = (user) => `the-token-of-${user}-for-tests`;
export const TOKENS = {};
for (const user of ['lead', 'ana', 'boss']) {
  process.env[`WEB_TOKEN_${user}`] = tokenOf(user);
  TOKENS[user] = `\${WEB_TOKEN_${user}}`;
}

/** Calls the API at `url`. A body makes it a POST, and text is sent as it is. */
export function callerAt(url, token) {
  return async (path, body, headers = {}) => {
    const response = await fetch(`${url}${path}`, {
      method: body === undefined ? 'GET' : 'POST',
      body: typeof body === 'string' ? body : JSON.stringify(body),
      headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }), ...headers },
    });
    return { status: response.status, body: await response.json() };
  };
}

/** A `world` with the page's server in this process. `lead`, `ana` and the admin `boss` have tokens. */
export async function site({ config = {}, ...options } = {}) {
  const shop = await world({
    ...options,
    config: { web: { tokens: TOKENS }, ...config, policy: { admins: ['boss'], ...config.policy } },
  });
  return await withPage(shop);
}

/** Any `world`, with the page's server. */
export async function withPage(shop) {
  const served = await serve({
    project: projectAt(join(shop.repo.dir, 'lastword.yaml')),
    taskQueue: shop.taskQueue,
    address: inject('temporal').address,
    host: '127.0.0.1',
    port: 0,
  });
  onTestFinished(served.close);
  const url = served.numeric?.webUrl ?? served.listening;
  return {
    ...shop,
    url,
    as: (user) => callerAt(url, user && tokenOf(user)),
    /** What `lastword open` would print. */
    linkFor: (user, path) => signInLink(served, user, path),
  };
}

/** The messages of a task's live stream, as they arrive. */
export async function follow(url, id, user, headers = {}) {
  const { createParser } = await import('eventsource-parser');
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const response = await fetch(`${url}/api/tasks/${id}/live`, {
    headers: { authorization: `Bearer ${tokenOf(user)}`, ...headers },
    signal: stop.signal,
  });
  const got = { event: [], view: [], progress: [], hasEnded: false };
  const parser = createParser({ onEvent: ({ event, data }) => got[event].push(JSON.parse(data)) });
  const sink = new WritableStream({ write: (text) => parser.feed(text) });
  response.body
    .pipeThrough(new TextDecoderStream())
    .pipeTo(sink)
    .then(
      () => Object.assign(got, { hasEnded: true }),
      () => {},
    );
  return got;
}
