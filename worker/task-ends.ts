import { Client, WorkflowNotFoundError } from '@temporalio/client';
import type { NativeConnection } from '@temporalio/worker';
import type { EndOfTask } from '../project/janitor.js';

export function taskEndsIn(connection: NativeConnection, namespace: string): EndOfTask {
  const { workflow } = new Client({ connection, namespace });
  return async (taskId) => {
    try {
      return (await workflow.getHandle(taskId).describe()).closeTime?.getTime() ?? Number.POSITIVE_INFINITY;
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return 0;
      throw error;
    }
  };
}
