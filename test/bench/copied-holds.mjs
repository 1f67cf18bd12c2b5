import { setTimeout as delay } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import pLimit from 'p-limit';
import { ATTRIBUTES, WORKFLOW_TYPE } from '../../dist/contract/index.js';

const FIRST_HELD_AT_MS = Date.now() - 365 * 24 * 3600 * 1000;

/**
 * Lists read only Temporal's rows, and holding thousands of real tasks takes long. So this copies a real hold's row onto
 * workflows that never begin, until `lead` has `total` holds. They opened a minute apart, `copy-0` first.
 */
export async function copyHold({ address, apiKey, lastword }, total) {
  const [summary] = (await lastword.inbox('lead')).tasks;
  const connection = await Connection.connect({ address, apiKey, tls: false });
  const { workflow } = new Client({ connection });
  const count = async (query = 'LastwordAssignees = "lead"') => (await workflow.count(query)).count;
  const [holds, copies] = [await count(), await count('WorkflowId STARTS_WITH "copy-"')];
  const copy = (_, index) => {
    const [id, since] = [`copy-${copies + index}`, new Date(FIRST_HELD_AT_MS + (copies + index) * 60_000)];
    return workflow.start(WORKFLOW_TYPE, {
      workflowId: id,
      taskQueue: 'bench',
      startDelay: '1d',
      memo: { summary: { ...summary, id, hold: { ...summary.hold, since: since.toISOString() } } },
      typedSearchAttributes: [
        { key: ATTRIBUTES.status, value: 'waiting' },
        { key: ATTRIBUTES.assignees, value: ['lead'] },
        { key: ATTRIBUTES.heldSince, value: since },
      ],
    });
  };
  await pLimit(8).map(Array.from({ length: total - holds }), copy);
  while ((await count()) < total) await delay(500);
  await connection.close();
  await delay(3000);
}
