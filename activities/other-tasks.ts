import { getClient } from '@temporalio/activity';
import { TaskNotFoundError } from '../client/errors.js';
import { TaskReader } from '../client/reader.js';
import { TaskHandle } from '../client/task.js';
import type { TaskState } from '../contract/index.js';

const TIMEOUT_MS = 15_000;

export function readerOf(taskId: string): TaskReader {
  return new TaskReader(getClient(), taskId, TIMEOUT_MS);
}

export function handleOf(taskId: string): TaskHandle {
  return new TaskHandle(getClient(), taskId, TIMEOUT_MS);
}

/** A finished task's result. It asks no worker. Undefined if there is no such task. */
export async function standingOf(taskId: string): Promise<TaskState | 'open' | 'aborted' | undefined> {
  try {
    const { status } = await readerOf(taskId).describe();
    if (status.name === 'RUNNING') return 'open';
    return status.name === 'COMPLETED' ? await handleOf(taskId).state() : 'aborted';
  } catch (error) {
    if (error instanceof TaskNotFoundError) return undefined;
    throw error;
  }
}
