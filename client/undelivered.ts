import type { Client } from '@temporalio/client';
import { defaultPayloadConverter, mapFromPayloads } from '@temporalio/common';
import {
  ATTRIBUTES,
  NOTIFICATION_WORKFLOW_TYPE,
  type NotificationMemo,
  notificationIdPrefix,
  UNDELIVERED,
  type Undelivered,
} from '../contract/index.js';
import { rethrowTyped } from './errors.js';
import { quote } from './query.js';

const MOST_UNDELIVERED = 20;

/** Each notification is a workflow of its own, which keeps in its memo what has not arrived. */
export async function listUndelivered(client: Client, taskId: string): Promise<Undelivered[]> {
  const query = `WorkflowType = ${quote(NOTIFICATION_WORKFLOW_TYPE)} AND ${ATTRIBUTES.status.name} = ${quote(UNDELIVERED)} AND WorkflowId STARTS_WITH ${quote(notificationIdPrefix(taskId))}`;
  const { executions } = await client.workflowService
    .listWorkflowExecutions({ namespace: client.options.namespace, query, pageSize: MOST_UNDELIVERED })
    .catch(rethrowTyped);
  return executions.flatMap(
    ({ memo }) =>
      (mapFromPayloads(defaultPayloadConverter, memo?.fields) as NotificationMemo | undefined)?.undelivered ?? [],
  );
}
