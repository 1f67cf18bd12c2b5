import type { Client } from '@temporalio/client';
import QuickLRU from 'quick-lru';
import type { ServerAccess } from '../client/embedded.js';
import { connect, type Lastword, type TaskHandle, TaskNotFoundError } from '../client/index.js';
import { TaskReader } from '../client/reader.js';
import { isSame } from '../host/access/key.js';
import type { FreshOrigins } from '../host/access/origins.js';
import type { UsedTickets } from '../host/access/tickets.js';
import { readSettings } from '../project/config/source.js';
import { digestOfToken, tokenDigestsOf, usableWeb, type WebSettings } from '../project/config/web.js';
import type { Project } from '../project/project.js';
import type { Settings } from '../project/settings.js';
import { localUser } from '../project/user.js';
import { messageOf } from '../text/index.js';
import { log } from './log.js';

const TIMEOUT_MS = 10_000;
const REREAD_AFTER_MS = 1000;

export interface SiteOptions {
  client: Client;
  taskQueue: string;
  project(): Project;
  /** Whoever has it is the person at this machine. */
  key: string;
  /** The only ones at which a link signs in. Default: any. */
  origins?(): FreshOrigins | undefined;
  /** For a key that outlives this process. */
  usedTickets?: UsedTickets;
  embedded(): ServerAccess | undefined;
  /** Default: the configuration's `web`. */
  web?: WebSettings;
  /** Default: those of `web.tokens`, as this process's variables fill them in. */
  tokenDigests?(): Record<string, string>;
}

/** One project's tasks, and its configuration as it stands now. */
export class Site {
  private readonly ours = new QuickLRU<string, Promise<void>>({ maxSize: 1000, maxAge: 60_000 });
  private last: { settings: Settings; atMs: number; isBroken?: boolean; complaint?: string; user?: Promise<string> };
  private hasHadOidc = false;

  static async open(options: SiteOptions): Promise<Site> {
    const { client, taskQueue } = options;
    return new Site(options, await connect({ client, taskQueue, timeoutMs: TIMEOUT_MS }));
  }

  private constructor(
    readonly options: SiteOptions,
    readonly lastword: Lastword,
  ) {
    this.last = { settings: this.read(), atMs: Date.now() };
  }

  /** An edit counts at once, so that someone who is taken off `allow` is out. */
  get settings(): Settings {
    return this.current().settings;
  }

  /** The file cannot be read, so `settings` are the last good ones, which may let in someone who is out by now. */
  get isBroken(): boolean {
    return this.current().isBroken === true;
  }

  /** Where a provider says who is who, no key does, even if an edit then breaks `oidc`. */
  get key(): string | undefined {
    this.current();
    return this.hasHadOidc ? undefined : this.options.key;
  }

  /** The path that a reverse proxy serves it under, such as `/lastword`, or nothing. */
  get basePath(): string {
    const { url } = this.settings.web;
    return url ? new URL(url).pathname.replace(/\/$/, '') : '';
  }

  /** The service that has this token, if any. */
  holderOf(token: string): string | undefined {
    const digests = this.options.tokenDigests?.() ?? tokenDigestsOf(this.settings.web);
    const given = digestOfToken(token);
    return Object.entries(digests).find(([, digest]) => isSame(given, digest))?.[0];
  }

  /** Whom the key stands for. Asking git takes longer than most routes do, so it is kept as long as the settings. */
  localUser(): Promise<string> {
    const current = this.current();
    current.user ??= localUser(current.settings.dir);
    return current.user;
  }

  /** Other projects may share the namespace, and being let in here gives no right to their tasks. */
  async task(id: string): Promise<TaskHandle> {
    const task = this.lastword.task(id);
    const check = this.ours.getOrInsertComputed(id, () => this.requireOurs(id));
    await check.catch((error: unknown) => {
      this.ours.delete(id);
      throw error;
    });
    return task;
  }

  reader(id: string): TaskReader {
    return new TaskReader(this.options.client, id, TIMEOUT_MS);
  }

  /** Without it, the SDK would go on trying for a minute while Temporal is down. */
  withDeadline<T>(call: () => Promise<T>, ms = TIMEOUT_MS): Promise<T> {
    return this.options.client.withDeadline(Date.now() + ms, call);
  }

  private async requireOurs(id: string): Promise<void> {
    const { taskQueue } = await this.withDeadline(() => this.reader(id).describe());
    if (taskQueue !== this.options.taskQueue) throw new TaskNotFoundError(id);
  }

  private current(): Site['last'] {
    const [before, atMs] = [this.last, Date.now()];
    if (atMs - before.atMs < REREAD_AFTER_MS) return before;
    try {
      const settings = this.read();
      const problems = settings.web.problems.join('; ');
      this.last = { settings, atMs, complaint: problems && `Going on without what has a problem: ${problems}` };
    } catch (error) {
      const complaint = `No token or session counts until the configuration is mended: ${messageOf(error)}`;
      this.last = { settings: before.settings, atMs, isBroken: true, complaint };
    }
    if (this.last.complaint && this.last.complaint !== before.complaint) log('error', this.last.complaint);
    return this.last;
  }

  private read(): Settings {
    const project = this.options.project();
    const settings = readSettings(project);
    const web = this.options.web ?? settings.web;
    this.hasHadOidc ||= !!web.oidc;
    return { ...settings, web: usableWeb(web) };
  }
}
