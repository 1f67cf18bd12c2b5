import { createHash, randomBytes } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import {
  Client,
  Connection,
  defaultGrpcRetryOptions,
  makeGrpcRetryInterceptor,
  WorkflowExecutionAlreadyStartedError,
} from '@temporalio/client';
import {
  conflictInInput,
  type TaskInput,
  taskIdSchema,
  taskInputSchema,
  userIdSchema,
  WORKFLOW_TYPE,
} from '../contract/index.js';
import { escapeMarkdown, messageOf, titleOf } from '../text/index.js';
import { failOnceClosed } from './closing.js';
import {
  type ConnectionSettings,
  cannotReach,
  connectionSettings,
  type GivenConnection,
  isLoopback,
} from './connection.js';
import { withCurrentKey } from './current-key.js';
import { embeddedServerAt } from './embedded.js';
import { grpcCauseOf, InvalidInputError, rethrowTyped, TaskConflictError, TemporalError, validate } from './errors.js';
import { inboxPage } from './inbox.js';
import {
  type Filter,
  filterSchema,
  listAll,
  listPage,
  type Page,
  type Paging,
  pagingSchema,
  queryOf,
  type StartMemo,
} from './lists.js';
import { type Stats, statsOf } from './stats.js';
import { TaskHandle } from './task.js';

export interface ConnectOptions extends GivenConnection {
  /** The workers' `taskQueue`. Starting a task needs it; without it, lists cover every queue. */
  taskQueue?: string;
  /** The service's own Temporal client, which `close` leaves open. Default: one from Temporal's usual variables and profiles. */
  client?: Client;
  /** How long to wait for the connection, and for a worker to answer a query or judge a decision. Default: 5000. */
  timeoutMs?: number;
}

export type StartOptions = TaskInput & {
  /** Default: the request's first words, and a random suffix. */
  id?: string;
};

const TIMEOUT_MS = 5000;

const startSchema = taskInputSchema.extend({ id: taskIdSchema.optional() });

export async function connect(options: ConnectOptions = {}): Promise<Lastword> {
  if (options.client) return new Lastword(options.client, options, async () => {});
  const client = await openClient(options);
  return new Lastword(client, options, () => client.connection.close());
}

/** Temporal's own client, on a connection that the caller closes. */
export async function openClient({ timeoutMs = TIMEOUT_MS, ...given }: ConnectOptions = {}): Promise<Client> {
  let settings: ConnectionSettings | undefined;
  try {
    settings = connectionSettings(given);
    const channelArgs = isLoopback(settings.options.address) ? { 'grpc.enable_http_proxy': 0 } : {};
    const retries = settings.embedded
      ? withCurrentKey(settings.embedded.apiKey)
      : [makeGrpcRetryInterceptor(defaultGrpcRetryOptions())];
    const connection = await Connection.connect({
      ...settings.options,
      interceptors: [...retries, failOnceClosed],
      channelArgs,
      connectTimeout: timeoutMs,
    });
    return new Client({ connection, namespace: settings.namespace });
  } catch (cause) {
    const why = grpcCauseOf(cause)?.details ?? messageOf(cause);
    throw new TemporalError(settings ? cannotReach(settings, why) : why, { cause });
  }
}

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

/** The same for the same input, whatever the order of its keys. */
function hashOf(value: unknown): string {
  const sorted = (_key: string, field: unknown): unknown =>
    field?.constructor === Object
      ? Object.fromEntries(Object.entries(field).sort(([a], [b]) => (a < b ? -1 : 1)))
      : field;
  return createHash('sha256').update(JSON.stringify(value, sorted)).digest('hex');
}

export class Lastword {
  constructor(
    private readonly client: Client,
    private readonly options: ConnectOptions,
    readonly close: () => Promise<void>,
  ) {}

  /** Safe to repeat: the same id and input give the same task, finished or not. */
  async start(options: StartOptions): Promise<TaskHandle> {
    const { id: given, ...input } = checkStart(options);
    const { taskQueue } = this.options;
    if (!taskQueue) throw new InvalidInputError('taskQueue: is required to start a task');
    await this.requireListener(taskQueue);
    const id = given ?? (await newTaskId(input.request));
    const inputHash = hashOf({ input, taskQueue });
    const title = titleOf(input.request);
    try {
      await this.client.workflow.start(WORKFLOW_TYPE, {
        workflowId: id,
        taskQueue,
        args: [input],
        workflowIdReusePolicy: 'REJECT_DUPLICATE',
        memo: { inputHash, title } satisfies StartMemo,
        staticSummary: escapeMarkdown(title),
      });
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) rethrowTyped(error);
      const { memo } = await this.client.workflow.getHandle(id).describe().catch(rethrowTyped);
      if (memo?.inputHash !== inputHash) throw new TaskConflictError(id);
    }
    return this.task(id);
  }

  task(id: string): TaskHandle {
    return new TaskHandle(this.client, id, this.options.timeoutMs ?? TIMEOUT_MS);
  }

  /** Open tasks first, then the newest. */
  async list({ limit, cursor, ...filter }: Filter & Paging = {}): Promise<Page> {
    const query = this.query(filter);
    const { tasks, next } = await listPage(this.client, query, validate(pagingSchema, { limit, cursor }));
    // Temporal gives a cursor with every full page, also the last.
    const more = next && (await listPage(this.client, query, { limit: 1, cursor: next })).tasks.length > 0;
    return { tasks, next: more ? next : null };
  }

  /** What waits for a person, oldest first. */
  async inbox(user: string, paging: Paging = {}): Promise<Page> {
    const assignee = validate(userIdSchema, user, 'user');
    return await inboxPage(this.client, this.query({ assignee }), validate(pagingSchema, paging));
  }

  async stats(filter: Filter = {}): Promise<Stats> {
    return statsOf(await listAll(this.client, this.query(filter)), Date.now());
  }

  /** An outside server's workers come and go. On the embedded one, a queue that has none is a mistake. */
  private async requireListener(name: string): Promise<void> {
    const { connection, options } = this.client;
    const embedded = connection instanceof Connection ? embeddedServerAt(connection.options.address) : undefined;
    const queue = embedded?.taskQueue();
    if (!queue || queue === name) return;
    const request = { namespace: options.namespace, taskQueue: { name } };
    // A worker of the caller's own may be about to make its first poll.
    for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await delay(100)) {
      const { pollers } = await connection.workflowService.describeTaskQueue(request).catch(rethrowTyped);
      if (pollers.length > 0) return;
    }
    throw new InvalidInputError(
      `taskQueue: no worker listens on "${name}". The embedded worker has "${queue}", which taskQueue in lastword.yaml sets.`,
    );
  }

  private query(filter: Filter): string {
    return queryOf(this.options.taskQueue, validate(filterSchema, filter));
  }
}
