import { setTimeout as delay } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import { expect } from 'vitest';

export const KB = 1024;

export const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** Every run of a workflow, oldest first. */
export async function runsOf({ connection }, id) {
  const channelArgs = { 'grpc.max_receive_message_length': -1 };
  const temporal = new Client({
    connection: await Connection.connect({ address: connection.options.address, channelArgs }),
  });
  const runs = [];
  let { runId } = await temporal.workflow.getHandle(id).describe();
  do {
    const { events } = await temporal.workflow.getHandle(id, runId).fetchHistory();
    runs.unshift({ runId, events });
    const { memo } = await temporal.workflow.getHandle(id, runId).describe();
    runId = events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId || memo?.earlierRunId;
  } while (runId);
  await temporal.connection.close();
  return runs;
}

const bytesOf = (payloads) => (payloads?.payloads ?? []).reduce((sum, { data }) => sum + (data?.length ?? 0), 0);

/** Asserts that no run came near a limit at which Temporal ends a workflow, and returns the largest figures. */
export async function expectWithinTemporalLimits(temporal, id) {
  const runs = await runsOf(temporal, id);
  const described = await Promise.all(runs.map(({ runId }) => temporal.workflow.getHandle(id, runId).describe()));
  const payloads = runs
    .flatMap(({ events }) => events)
    .map((event) => event[event.attributes])
    .map(({ input, result }) => bytesOf(input ?? result));
  const figures = {
    runs: runs.length,
    historyEvents: Math.max(...described.map(({ historyLength }) => historyLength)),
    historyKB: Math.ceil(Math.max(...described.map(({ historySize }) => historySize)) / KB),
    payloadKB: Math.ceil(payloads.reduce((a, b) => Math.max(a, b)) / KB),
  };
  expect(figures.historyEvents).toBeLessThan(40_000);
  expect(figures.historyKB).toBeLessThan(45 * KB);
  expect(figures.payloadKB).toBeLessThan(2 * KB);
  return figures;
}

/** An agent that says when it has started, and goes on as `agent` when it is let go or stopped. */
export function gated(agent) {
  const gate = {};
  const opened = new Promise((resolve) => {
    gate.open = resolve;
  });
  gate.reached = new Promise((reach) => {
    gate.agent = async (run) => {
      reach();
      await Promise.race([opened, new Promise((resolve) => run.signal.addEventListener('abort', resolve))]);
      return agent(run);
    };
  });
  return gate;
}

/** Sends junk signals of 1 MB, five a second at most, until the task has continued as new, and returns how many that took. */
export async function swell(temporal, id) {
  const handle = temporal.workflow.getHandle(id);
  const { runId } = await handle.describe();
  let sent = 0;
  while ((await handle.describe()).runId === runId) {
    await handle.signal('junk', 'x'.repeat(KB * KB));
    await Promise.all([handle.query('receipt', 'waits for the worker'), delay(200)]);
    sent++;
  }
  return sent;
}

/** A text of `character` that takes exactly `bytes` as JSON. */
export function textOf(bytes, character = 'x') {
  const [room, each] = [bytes - '"<>"'.length, Buffer.byteLength(JSON.stringify(character)) - 2];
  return `<${character.repeat(Math.floor(room / each))}${'x'.repeat(room % each)}>`;
}
