import { setTimeout as delay } from 'node:timers/promises';
import { Client } from '@temporalio/client';
import { type NativeConnection, Runtime } from '@temporalio/worker';
import { POLLER_WORKFLOW_TYPE, pollerId } from '../contract/index.js';
import type { SettingsSource } from '../project/config/source.js';

const LOOK_MS = 1000;
/** In case an operator has ended it. */
const AGAIN_MS = 10 * 60_000;

/** Sees that the forge's poller runs whenever the configuration has a forge, until `signal` aborts. */
export async function keepPollerRunning(
  connection: NativeConnection,
  source: SettingsSource,
  { namespace, taskQueue, signal }: { namespace: string; taskQueue: string; signal: AbortSignal },
): Promise<void> {
  const { workflow } = new Client({ connection, namespace });
  let started: { forge: unknown; atMs: number } | undefined;
  while (!signal.aborted) {
    const { forge } = source().settings;
    if (forge && !(started?.forge === forge && Date.now() < started.atMs + AGAIN_MS)) {
      try {
        const workflowId = pollerId(taskQueue);
        await workflow.start(POLLER_WORKFLOW_TYPE, { workflowId, taskQueue, workflowIdConflictPolicy: 'USE_EXISTING' });
        started = { forge, atMs: Date.now() };
      } catch (error) {
        Runtime.instance().logger.warn("Could not start the forge's poller", { error });
      }
    }
    await delay(LOOK_MS, undefined, { signal }).catch(() => {});
  }
}
