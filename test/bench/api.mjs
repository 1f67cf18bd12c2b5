import { nextId, project, settled } from './fixtures.mjs';
import { medians, ms, report, row } from './measure.mjs';

const TIMES = 9;
const REQUEST = 'Add a date filter. '.repeat(5400);
const STAGES = [
  { name: 'review', reviewers: ['instant'] },
  { name: 'sign-off', approvers: ['lead'] },
];

/** Each route of the web API, on a held task of one round and on one of 51 rounds with a 100 KB request. */
export async function api() {
  const { webUrl, apiKey, start } = await project();
  const headers = { authorization: `Bearer ${apiKey}`, 'content-type': 'application/json' };
  const open = async (path, body) => {
    const init = { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) };
    const response = await fetch(new URL(`/api${path}`, webUrl), init);
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response;
  };
  const call = async (path, body) => (await open(path, body)).json();
  const untilFirstView = async (path) => {
    let text = '';
    for await (const part of (await open(path)).body.pipeThrough(new TextDecoderStream())) {
      text += part;
      if (/event: view\n.*\n\n/.test(text)) return;
    }
  };
  const held = async (rounds, input) => {
    const task = await start(`task-until-${rounds - 1}`, { ...input, policy: { maxFixRounds: 50, stages: STAGES } });
    await settled(task);
    const path = `/tasks/${task.id}`;
    const [{ commit }, { logs }] = [await call(path), await call(`${path}/logs`)];
    return { path, commit, log: logs.at(-1).name };
  };
  const [small, large] = [await held(1), await held(51, { request: REQUEST })];

  const ofTask = {
    'GET /tasks/{id}': ({ path }) => call(path),
    'GET /tasks/{id}/events': ({ path }) => call(`${path}/events`),
    'GET /tasks/{id}/live': ({ path }) => untilFirstView(`${path}/live`),
    'GET /tasks/{id}/diff': ({ path }) => call(`${path}/diff`),
    'GET /tasks/{id}/logs': ({ path }) => call(`${path}/logs`),
    'GET /tasks/{id}/logs/{name}': ({ path, log }) => call(`${path}/logs/${log}?part=prompt`),
    'POST /tasks/{id}/comment': ({ path, commit }) => call(`${path}/comment`, { comment: 'A nit.', commit }),
  };
  for (const [route, ask] of Object.entries(ofTask)) {
    // The server would answer the next stream from what it knew for the last.
    const pauseMs = route.endsWith('live') ? 400 : 0;
    const taken = await medians(TIMES, { small: () => ask(small), large: () => ask(large) }, pauseMs);
    const ratio = `${(taken.large / taken.small).toFixed(2)} ×`;
    row(`\`${route}\` of a large task`, ms(taken.large), `${ms(taken.small)} of a small one`, ratio, '');
  }
  const reads = ['/me', '/inbox', '/tasks', '/stats'].map((path) => [`GET ${path}`, () => call(path)]);
  const others = {
    // With the pauses, a list is asked for again only once the server has forgotten it.
    ...(await medians(TIMES, Object.fromEntries(reads), 150)),
    ...(await medians(TIMES, {
      'POST /tasks': () => call('/tasks', { id: nextId('task-until-0'), request: REQUEST }),
    })),
  };
  for (const [route, time] of Object.entries(others)) report(`\`${route}\``, ms(time));
}
