import { Hono } from 'hono';
import { compress } from 'hono/compress';
import { getPath } from 'hono/utils/url';
import { decisionRoutes } from './api/decisions.js';
import { diffRoutes } from './api/diffs.js';
import { Feeds } from './api/feeds.js';
import { listRoutes } from './api/lists.js';
import { liveRoutes } from './api/live.js';
import { logRoutes } from './api/logs.js';
import { openApi } from './api/openapi.js';
import type { Me, SignedOut } from './api/shapes.js';
import { taskRoutes } from './api/tasks.js';
import { oidcRoutes, refusal } from './auth/oidc.js';
import { movedTo, ticketRoutes } from './auth/page-token.js';
import { type Env, viewerOf } from './auth/viewer.js';
import { answerTo, refuse } from './errors.js';
import { ownPagesOnly, smallBodies, strictHeaders } from './guards.js';
import { pageRoutes } from './page-files.js';
import type { Site } from './site.js';

const HEALTH_MS = 3000;

/** `stopping` ends the live streams, which would otherwise never let the server close. */
export function createApp(site: Site, stopping: AbortSignal): Hono<Env> {
  const feeds = new Feeds(site);
  // A proxy may pass its own path on, or take it off.
  const withoutBase = (request: Request): string => {
    const [path, base] = [getPath(request), site.basePath];
    return base && `${path}/`.startsWith(`${base}/`) ? path.slice(base.length) || '/' : path;
  };
  const app = new Hono<Env>({ getPath: withoutBase });

  app.onError((thrown, c) => {
    const { status, error } = answerTo(thrown);
    return c.json({ error }, status);
  });
  app.use(strictHeaders, compress({ encoding: 'gzip' }), async (c, next) => {
    c.header('cache-control', 'no-store');
    await next();
  });

  app.get('/healthz', async (c) => {
    const { workflowService } = site.options.client;
    await site
      .withDeadline(() => workflowService.getSystemInfo({}), HEALTH_MS)
      .catch(() => refuse(503, 'Temporal does not answer.'));
    return c.json({ status: 'ok' });
  });

  app.use(ownPagesOnly(site));
  app.use('/auth/*', smallBodies).route('/auth', ticketRoutes(site)).route('/auth', oidcRoutes(site));
  app.get('/api/openapi.json', (c) => c.json(openApi(site.basePath)));

  app.use('/api/*', async (c, next) => {
    const viewer = await viewerOf(c, site);
    if (viewer) {
      c.set('viewer', viewer);
      return await smallBodies(c, next);
    }
    const { web } = site.settings;
    const answer: SignedOut = {
      error: 'Sign in, or send a bearer token.',
      signIn: web.oidc ? 'oidc' : 'link',
      refusal: await refusal.read(c, web),
      movedTo: movedTo(c, site),
    };
    return c.json(answer, 401, { 'www-authenticate': 'Bearer' });
  });
  app.get('/api/me', (c) => c.json({ ...c.var.viewer, taskQueue: site.options.taskQueue } satisfies Me));
  for (const routes of [
    listRoutes(site),
    liveRoutes(site, feeds, stopping),
    diffRoutes(site, feeds),
    logRoutes(site),
    taskRoutes(site),
    decisionRoutes(site, feeds.repository),
  ])
    app.route('/api', routes);
  app.all('/api/*', () => refuse(404, 'There is no such route. See /api/openapi.json.'));

  return app.route('/', pageRoutes(site));
}
