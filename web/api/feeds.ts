import { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Seen } from '../../activities/look-locally.js';
import { eventsAfter } from '../../client/events.js';
import type { TaskEvent, TaskHandle, TaskState } from '../../client/index.js';
import { answerTo } from '../errors.js';
import type { Site } from '../site.js';
import { Repository } from './repository.js';
import type { LiveProgress } from './shapes.js';

const IDLE: LiveProgress = { doing: [], waitingFor: null, problem: null };
const POLL_MS = 350;
const AFTER_FAILURE_MS = 2000;
/** In polls. */
const PROGRESS_EVERY = 3;
const GIT_EVERY = 10;

/** One task as last seen. It emits `change`, and however many pages listen, it asks Temporal once. */
class Feed extends EventEmitter {
  /** These two are replaced when they change, so a listener can tell by comparing. */
  seen?: Seen;
  progress = IDLE;
  readonly events: TaskEvent[] = [];
  private version = '';
  private state?: TaskState;

  constructor(
    private readonly site: Site,
    private readonly repository: Repository,
    private readonly task: TaskHandle,
  ) {
    super();
    this.setMaxListeners(0);
  }

  /** Until nobody listens. */
  async follow(done: () => void): Promise<void> {
    for (let polls = 0; this.listenerCount('change') > 0; polls++) {
      try {
        await this.poll(polls);
        await delay(POLL_MS);
      } catch (error) {
        this.report({ ...IDLE, problem: answerTo(error).error });
        await delay(AFTER_FAILURE_MS);
      }
    }
    done();
  }

  private async poll(polls: number): Promise<void> {
    const { site, task } = this;
    // A query needs a worker, and Temporal Cloud bills it, so one is sent only when the history has grown.
    const version = await site.withDeadline(() => site.reader(task.id).historyVersion());
    const hasGrown = version !== this.version;
    if (hasGrown) {
      // In this order, since a page takes a hold that is gone, with no event to say why, for someone else's doing.
      const state = await task.state();
      const known = this.events.at(-1)?.seq ?? 0;
      if (state.seq > known) for (const event of await eventsAfter(task, known)) this.events.push(event);
      this.version = version;
      this.state = state;
    }
    if (this.state && (hasGrown || polls % GIT_EVERY === 0)) {
      const seen = await this.repository.look(this.state);
      if (hasGrown || !isDeepStrictEqual(seen, this.seen)) {
        this.seen = seen;
        this.emit('change');
      }
    }
    if (this.seen?.state.status !== 'running') this.report(IDLE);
    else if (hasGrown || polls % PROGRESS_EVERY === 0) {
      const [doing, waitingFor] = await site.withDeadline(() => Promise.all([task.progress(), task.waitingFor()]));
      this.report({ doing, waitingFor, problem: null });
    }
  }

  private report(progress: LiveProgress): void {
    if (isDeepStrictEqual(progress, this.progress)) return;
    this.progress = progress;
    this.emit('change');
  }
}

export class Feeds {
  private readonly open = new Map<string, Feed>();
  readonly repository: Repository;

  constructor(private readonly site: Site) {
    this.repository = new Repository(site);
  }

  /** The feed of a task that some page has open. */
  get(id: string): Feed | undefined {
    return this.open.get(id);
  }

  /** Follows the task until `onChange` is taken off the feed again. */
  listen(task: TaskHandle, onChange: () => void): Feed {
    const known = this.open.get(task.id);
    if (known) return known.on('change', onChange);
    const feed = new Feed(this.site, this.repository, task).on('change', onChange);
    this.open.set(task.id, feed);
    void feed.follow(() => this.open.delete(task.id));
    return feed;
  }
}
