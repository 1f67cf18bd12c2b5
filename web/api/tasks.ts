import { Hono } from 'hono';
import { validate } from '../../client/errors.js';
import { eventsAfter } from '../../client/events.js';
import type { StartOptions } from '../../client/index.js';
import { checkStart } from '../../client/start.js';
import { branchOf } from '../../contract/index.js';
import type { Env } from '../auth/viewer.js';
import { refuse } from '../errors.js';
import type { Site } from '../site.js';
import { jsonBody, signedBy } from './body.js';
import { eventsQuery } from './shapes.js';

export function taskRoutes(site: Site): Hono<Env> {
  return new Hono<Env>()
    .post('/tasks', async (c) => {
      const { viewer } = c.var;
      const input = signedBy(viewer.user, 'createdByUserId', await jsonBody(c));
      if (Object.keys(input.policy ?? {}).length > 0 && !viewer.isAdmin)
        refuse(403, `policy: only the configuration's admins may override it, and ${viewer.user} is not one`);
      const options = checkStart(input as StartOptions);
      if (options.after) await site.task(options.after);
      const { id } = await site.withDeadline(() => site.lastword.start(options));
      return c.json({ id, branch: branchOf(id) }, 201, { location: `${site.basePath}/api/tasks/${id}` });
    })
    .get('/tasks/:id', async (c) => c.json(await (await site.task(c.req.param('id'))).state()))
    .get('/tasks/:id/events', async (c) => {
      const { after } = validate(eventsQuery, c.req.query());
      return c.json({ events: await eventsAfter(await site.task(c.req.param('id')), after) });
    });
}
