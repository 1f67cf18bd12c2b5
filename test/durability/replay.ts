import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Worker } from '@temporalio/worker';
import { parse } from 'acorn';
import { bundleWorkflows } from '../../scripts/bundle.mjs';
import { scratch } from '../support/repository.ts';

const TASK_QUEUE = 'replay';

/** A replay runs on one queue, whichever a history had, and the id of a line to land has the queue in it. */
function onReplayQueue({ history, ...rest }) {
  const events = history.events.map((event) => {
    const child = event.startChildWorkflowExecutionInitiatedEventAttributes;
    if (!child) return event;
    const workflowId = child.workflowId.replace(/^landing:[^:]+/, `landing:${TASK_QUEUE}`);
    return { ...event, startChildWorkflowExecutionInitiatedEventAttributes: { ...child, workflowId } };
  });
  return { ...rest, history: { ...history, events } };
}

/** Replays each history. Gives its error, or what it ended with: the result, or the state that it handed over. */
export async function replay(histories, dist = 'dist') {
  const code = await bundleWorkflows(dist, [resolve('test/durability/replay-result.mjs')]);
  const replayed = histories.map(({ name }) => ({ name }));
  const byRun = new Map();
  const ended = { callDuringReplay: true, fn: ({ runId }, end) => byRun.set(runId, JSON.stringify(end)) };
  let index = 0;
  const options = { taskQueue: TASK_QUEUE, workflowBundle: { code }, sinks: { replay: { ended } } };
  for await (const { error, runId } of Worker.runReplayHistories(options, histories.map(onReplayQueue))) {
    const end = byRun.get(runId);
    Object.assign(replayed[index++], {
      error: error && `${error.name}: ${error.message}`,
      end: end && JSON.parse(end),
    });
  }
  return replayed;
}

/** The same, as Temporal recorded it. */
export function recordedEnd({ history }) {
  const last = history.events.at(-1);
  const payload =
    last.workflowExecutionCompletedEventAttributes?.result?.payloads[0] ??
    last.workflowExecutionContinuedAsNewEventAttributes?.input.payloads[1];
  return payload?.data ? JSON.parse(Buffer.from(payload.data, 'base64')) : undefined;
}

function* nodesOf(node) {
  if (typeof node?.type === 'string') yield node;
  if (typeof node === 'object' && node) for (const child of Object.values(node)) yield* nodesOf(child);
}

/** Where each text ends that has two words in a row, which no name or key has. */
function sentenceEnds(source) {
  return [...nodesOf(parse(source, { ecmaVersion: 'latest', sourceType: 'module' }))]
    .filter(({ type, value, quasis }) => {
      const text = type === 'TemplateLiteral' ? quasis.map((part) => part.value.raw).join('x') : value;
      return typeof text === 'string' && /[a-z] [a-z]/i.test(text);
    })
    .map(({ end }) => end - 1)
    .sort((a, b) => b - a);
}

/** A copy of the workflow's compiled code, with `words` added to every sentence of the files that `pick` takes. */
export function reworded(words, pick) {
  const dist = scratch();
  symlinkSync(resolve('node_modules'), join(dist, 'node_modules'));
  for (const folder of ['workflows', 'text', 'contract'])
    cpSync(`dist/${folder}`, join(dist, folder), { recursive: true });
  const files = ['workflows', 'text', 'contract']
    .flatMap((folder) => readdirSync(join(dist, folder), { recursive: true }).map((name) => join(dist, folder, name)))
    .filter((file) => file.endsWith('.js') && pick(file));
  for (const file of files) {
    const source = readFileSync(file, 'utf8');
    writeFileSync(
      file,
      sentenceEnds(source).reduce((text, at) => text.slice(0, at) + words + text.slice(at), source),
    );
  }
  return dist;
}
