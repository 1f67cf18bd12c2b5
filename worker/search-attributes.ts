import type { NativeConnection } from '@temporalio/worker';
import pRetry from 'p-retry';
import { ATTRIBUTES } from '../contract/index.js';
import { messageOf } from '../text/index.js';

/** Each type as Temporal's CLI and its API name it. */
const TYPES = {
  KEYWORD: { name: 'Keyword', code: 2 },
  DATETIME: { name: 'Datetime', code: 6 },
  KEYWORD_LIST: { name: 'KeywordList', code: 7 },
} as const;

export const SEARCH_ATTRIBUTES = Object.values(ATTRIBUTES).map(({ name, type }) => ({ name, type: TYPES[type] }));

/** A workflow hangs on an attribute that is not registered, so a worker does not start without them. */
export async function ensureSearchAttributes(connection: NativeConnection, namespace: string): Promise<void> {
  await connection.workflowService.describeNamespace({ namespace });
  // Asked with a query, which Temporal Cloud allows, unlike the operator's own listing.
  const query = `WorkflowId = "" AND ${SEARCH_ATTRIBUTES.map(({ name }) => `${name} IS NOT NULL`).join(' AND ')}`;
  const probe = (): Promise<unknown> => connection.workflowService.countWorkflowExecutions({ namespace, query });
  try {
    await probe().catch(async () => {
      const searchAttributes = Object.fromEntries(SEARCH_ATTRIBUTES.map(({ name, type }) => [name, type.code]));
      await pRetry(() => connection.operatorService.addSearchAttributes({ namespace, searchAttributes }), {
        retries: 2,
        minTimeout: 200,
      });
      await pRetry(probe, { retries: 120, factor: 1, minTimeout: 500 });
    });
  } catch (error) {
    const flags = SEARCH_ATTRIBUTES.map(({ name, type }) => `--name ${name} --type ${type.name}`).join(' ');
    throw new Error(
      `The namespace lacks lastword's search attributes, and they could not be added (${messageOf(error)}). Add them with:\n` +
        `  temporal operator search-attribute create --namespace ${namespace} ${flags}\n` +
        "On Temporal Cloud, add them in the namespace's settings.",
    );
  }
}
