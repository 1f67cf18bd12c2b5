import type { Client } from '@temporalio/client';
import { userIdSchema } from '../contract/index.js';
import { validate } from './errors.js';
import { Inbox } from './inbox.js';
import { listAll, listPage } from './lists.js';
import { type ClientOptions, DEFAULT_TIMEOUT_MS, openClient } from './open-client.js';
import { type Page, type Paging, pagingSchema } from './paging.js';
import { type Filter, filterSchema, queryOf } from './query.js';
import { type StartOptions, startTask } from './start.js';
import { type Stats, statsOf } from './stats.js';
import { TaskHandle } from './task.js';

export interface ConnectOptions extends ClientOptions {
  /** The workers' `taskQueue`. Starting a task needs it; without it, lists cover every queue. */
  taskQueue?: string;
  /** The service's own Temporal client, which `close` leaves open. Default: one from Temporal's usual variables and profiles. */
  client?: Client;
}

export async function connect(options: ConnectOptions = {}): Promise<Lastword> {
  if (options.client) return new Lastword(options.client, options, async () => {});
  const client = await openClient(options);
  return new Lastword(client, options, () => client.connection.close());
}

export class Lastword {
  private readonly holds: Inbox;

  constructor(
    private readonly client: Client,
    private readonly options: ConnectOptions,
    readonly close: () => Promise<void>,
  ) {
    this.holds = new Inbox(client);
  }

  /** Safe to repeat: the same id and input give the same task, finished or not. */
  async start(options: StartOptions): Promise<TaskHandle> {
    return this.task(await startTask(this.client, this.options.taskQueue, options));
  }

  task(id: string): TaskHandle {
    return new TaskHandle(this.client, id, this.options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  }

  /** Open tasks first, then the newest. */
  async list({ limit, cursor, ...filter }: Filter & Paging = {}): Promise<Page> {
    return await listPage(this.client, this.query(filter), validate(pagingSchema, { limit, cursor }));
  }

  /** What waits for a person, oldest first. */
  async inbox(user: string, paging: Paging = {}): Promise<Page> {
    const assignee = validate(userIdSchema, user, 'user');
    return await this.holds.page(this.query({ assignee }), validate(pagingSchema, paging));
  }

  async stats(filter: Filter = {}): Promise<Stats> {
    return statsOf(await listAll(this.client, this.query(filter)), Date.now());
  }

  private query(filter: Filter): string {
    return queryOf(this.options.taskQueue, validate(filterSchema, filter));
  }
}
