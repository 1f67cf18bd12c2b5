import { Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import type { Seen } from '../../activities/look-locally.js';
import { validate } from '../../client/errors.js';
import { onAbort } from '../../host/abort.js';
import { uiLink, workflowPath } from '../../project/links.js';
import { type Env, type Viewer, viewerOf } from '../auth/viewer.js';
import type { Site } from '../site.js';
import type { Feeds } from './feeds.js';
import { choicesFor } from './rights.js';
import { eventsQuery, type View } from './shapes.js';

/** Proxies drop a silent connection, and the page takes silence for a lost one. */
const PING_MS = 15_000;
const UI_LINK_MS = 12 * 3600 * 1000;

function temporalUrl(site: Site, viewer: Viewer, id: string): string | null {
  const [embedded, { temporalUi }] = [site.options.embedded(), site.settings.web];
  // Whoever is in Temporal UI can decide in anyone's name.
  if (embedded && viewer.via === 'key') return uiLink(embedded, workflowPath(id), UI_LINK_MS);
  return temporalUi ? `${temporalUi}${workflowPath(id, site.options.client.options.namespace)}` : null;
}

function viewOf(site: Site, viewer: Viewer, seen: Seen): View {
  return { ...seen, choices: choicesFor(seen, viewer), temporalUrl: temporalUrl(site, viewer, seen.state.id) };
}

export function liveRoutes(site: Site, feeds: Feeds, stopping: AbortSignal): Hono<Env> {
  return new Hono<Env>().get('/tasks/:id/live', async (c) => {
    const resumed = c.req.header('last-event-id');
    let { after } = validate(eventsQuery, resumed ? { after: resumed } : c.req.query());
    const task = await site.task(c.req.param('id'));
    // Nobody would read the stream, and so nobody would end it.
    if (c.req.raw.method === 'HEAD') return c.body(null);
    // nginx would otherwise hold the messages back.
    c.header('x-accel-buffering', 'no');

    return streamSSE(c, async (stream) => {
      let [isDue, wake] = [true, (): void => {}];
      const nudge = (): void => {
        isDue = true;
        wake();
      };
      const send = (event: string, data: unknown, id?: number): Promise<void> =>
        stream.writeSSE({ event, data: JSON.stringify(data), id: id?.toString() });
      const feed = feeds.listen(task, nudge);
      const [timer, forget] = [setInterval(nudge, PING_MS), onAbort(stopping, nudge)];
      stream.onAbort(nudge);

      try {
        // A slow reader is sent only the latest view. Someone who is no longer let in is sent nothing more.
        for (let sent: Seen | undefined; !stream.aborted && !stopping.aborted;) {
          const viewer = await viewerOf(c, site).catch(() => undefined);
          if (!viewer) return;
          isDue = false;
          const { seen, progress } = feed;
          for (const event of feed.events.filter(({ seq }) => seq > after)) {
            await send('event', event, event.seq);
            after = event.seq;
          }
          if (seen && seen !== sent) await send('view', viewOf(site, viewer, seen));
          sent = seen;
          await send('progress', progress);
          if (!isDue)
            await new Promise<void>((resolve) => {
              wake = resolve;
            });
        }
      } finally {
        feed.off('change', nudge);
        clearInterval(timer);
        forget();
      }
    });
  });
}
