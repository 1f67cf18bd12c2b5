import { Hono } from 'hono';
import QuickLRU from 'quick-lru';
import { validate } from '../../client/errors.js';
import { eventsAfter } from '../../client/events.js';
import type { TaskEvent, TaskState } from '../../client/index.js';
import { openStore } from '../../host/git/store.js';
import { messageOf, shortCommit } from '../../text/index.js';
import type { Env } from '../auth/viewer.js';
import { refuse } from '../errors.js';
import { log } from '../log.js';
import type { Site } from '../site.js';
import { filesOf } from './diff-files.js';
import type { Feeds } from './feeds.js';
import { type Diff, diffQuery } from './shapes.js';

const GIT_MS = 120_000;

/** Reading a task gives no right to the rest of the repository. */
function commitsOf(state: TaskState, events: TaskEvent[]): string[] {
  const inEvents = events.flatMap((event) => {
    if (event.type === 'task.started') return event.baseCommit;
    if (event.type === 'hold.opened') return event.hold.commit;
    return event.type === 'commit' ? [event.previous, event.commit] : [];
  });
  return [state.baseCommit, state.commit, state.moved.branch, ...inEvents].flatMap((commit) => commit || []);
}

async function diffOf(site: Site, from: string, to: string): Promise<string> {
  try {
    const store = await openStore(site.settings, { signal: AbortSignal.timeout(GIT_MS), report: () => {}, once: true });
    if ((await store.lookUp(`${from}^{commit}`, `${to}^{commit}`)).includes(undefined)) await store.fetch();
    return JSON.stringify({ from, to, files: await filesOf(store, from, to) } satisfies Diff);
  } catch (error) {
    // Git's words may hold the remote's address, with its password.
    log(
      'error',
      site.settings.withheld.reduce((text, secret) => text.replaceAll(secret, '[redacted]'), messageOf(error)),
    );
    refuse(
      503,
      `This host cannot read the commit ${shortCommit(to)}. Its "repo" must be the workers' repository, or its URL.`,
    );
  }
}

export function diffRoutes(site: Site, feeds: Feeds): Hono<Env> {
  const recent = new QuickLRU<string, Promise<string>>({ maxSize: 8 });

  return new Hono<Env>().get('/tasks/:id/diff', async (c) => {
    const asked = validate(diffQuery, c.req.query());
    const task = await site.task(c.req.param('id'));
    const feed = feeds.get(task.id);
    const seen = feed?.seen && commitsOf(feed.seen.state, feed.events);
    let { from = '', to = '' } = asked;
    if (!seen?.includes(from) || !seen.includes(to)) {
      const [{ state }, events] = await Promise.all([
        task.state().then((last) => feeds.repository.look(last)),
        eventsAfter(task, 0),
      ]);
      const find = (start: string | null): string =>
        commitsOf(state, events).find((commit) => start && commit.startsWith(start)) ??
        refuse(404, start ? `${shortCommit(start)} is not one of this task's commits.` : 'The task has no commit yet.');
      [from, to] = [find(from || state.baseCommit), find(to || state.commit)];
    }

    const key = `${from}..${to}`;
    const diff = recent.get(key) ?? diffOf(site, from, to);
    recent.set(key, diff);
    diff.catch(() => recent.delete(key));
    return c.body(await diff, 200, { 'content-type': 'application/json' });
  });
}
