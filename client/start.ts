import { createHash, randomBytes } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { type Client, Connection, WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { conflictInInput, type TaskInput, taskIdSchema, taskInputSchema, WORKFLOW_TYPE } from '../contract/index.js';
import { escapeMarkdown, titleOf } from '../text/index.js';
import { embeddedServerAt } from './embedded.js';
import { InvalidInputError, rethrowTyped, TaskConflictError, validate } from './errors.js';
import type { StartMemo } from './lists.js';

export type StartOptions = TaskInput & {
  /** Default: the request's first words, and a random suffix. */
  id?: string;
};

const FIRST_POLL_WITHIN_MS = 5000;

const startSchema = taskInputSchema.extend({ id: taskIdSchema.optional() });

export function checkStart(options: StartOptions): StartOptions {
  const checked = validate(startSchema, options);
  const conflict = conflictInInput(checked.id, checked);
  if (conflict) throw new InvalidInputError(conflict);
  return checked;
}

export async function newTaskId(request: string): Promise<string> {
  const { default: slugify } = await import('@sindresorhus/slugify');
  const words = slugify(titleOf(request, 60), { decamelize: false }).split('-').slice(0, 5).join('-').slice(0, 40);
  return `${words || 'task'}-${randomBytes(3).toString('hex')}`;
}

/** Returns the task's id. */
export async function startTask(client: Client, taskQueue: string | undefined, options: StartOptions): Promise<string> {
  const { id: given, ...input } = checkStart(options);
  if (!taskQueue) throw new InvalidInputError('taskQueue: is required to start a task');
  await requireListener(client, taskQueue);
  const id = given ?? (await newTaskId(input.request));
  const inputHash = hashOf({ input, taskQueue });
  const title = titleOf(input.request);
  try {
    await client.workflow.start(WORKFLOW_TYPE, {
      workflowId: id,
      taskQueue,
      args: [input],
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
      memo: { inputHash, title } satisfies StartMemo,
      staticSummary: escapeMarkdown(title),
    });
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) rethrowTyped(error);
    const { memo } = await client.workflow.getHandle(id).describe().catch(rethrowTyped);
    if (memo?.inputHash !== inputHash) throw new TaskConflictError(id);
  }
  return id;
}

/** The same for the same input, whatever the order of its keys. */
function hashOf(value: unknown): string {
  const sorted = (_key: string, field: unknown): unknown =>
    field?.constructor === Object
      ? Object.fromEntries(Object.entries(field).sort(([a], [b]) => (a < b ? -1 : 1)))
      : field;
  return createHash('sha256').update(JSON.stringify(value, sorted)).digest('hex');
}

/** An outside server's workers come and go. On the embedded one, a queue that has none is a mistake. */
async function requireListener(client: Client, name: string): Promise<void> {
  const { connection, options } = client;
  const embedded = connection instanceof Connection ? embeddedServerAt(connection.options.address) : undefined;
  const queue = embedded?.taskQueue();
  if (!queue || queue === name) return;
  const request = { namespace: options.namespace, taskQueue: { name } };
  // A worker of the caller's own may be about to make its first poll.
  for (const deadline = Date.now() + FIRST_POLL_WITHIN_MS; Date.now() < deadline; await delay(100)) {
    const { pollers } = await connection.workflowService.describeTaskQueue(request).catch(rethrowTyped);
    if (pollers.length > 0) return;
  }
  throw new InvalidInputError(
    `taskQueue: no worker listens on "${name}". The embedded worker has "${queue}", which taskQueue in lastword.yaml sets.`,
  );
}
