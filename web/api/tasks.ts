import { randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import { validate } from '../../client/errors.js';
import type { Receipt, StartOptions, TaskEvent, TaskHandle } from '../../client/index.js';
import { checkStart } from '../../client/lastword.js';
import {
  branchOf,
  type DecisionName,
  type DecisionPayload,
  decisionSchemas,
  isDecisionName,
} from '../../contract/index.js';
import { oneLine, shortCommit } from '../../text/index.js';
import { type Env, isAdmin } from '../auth/viewer.js';
import { refuse } from '../errors.js';
import type { Site } from '../site.js';
import { jsonBody, signedBy } from './body.js';
import { mayClose } from './rights.js';
import { commitSchema, eventsQuery } from './shapes.js';

const RECEIPT_STATUSES = { accepted: 200, pending: 202, refused: 409 } as const;

export async function eventsAfter(task: TaskHandle, after: number): Promise<TaskEvent[]> {
  const events: TaskEvent[] = [];
  for await (const event of task.events({ after, follow: false })) events.push(event);
  return events;
}

/** The workflow looks at an approval's commit itself. For any other decision, this does. */
async function objectionToCommit(
  task: TaskHandle,
  seen: string | undefined,
  requestId: string,
): Promise<string | undefined> {
  if (!seen) return undefined;
  const { commit } = await task.state();
  if (commit?.startsWith(seen)) return undefined;
  // A decision that is sent again may be what made the newer commit.
  const isRepeat = (await eventsAfter(task, 0)).some(
    (event) => event.type === 'decision.accepted' && event.requestId === requestId,
  );
  return isRepeat ? undefined : `the task is at ${shortCommit(commit ?? 'no commit')}, not at ${shortCommit(seen)}`;
}

export function taskRoutes(site: Site): Hono<Env> {
  return new Hono<Env>()
    .post('/tasks', async (c) => {
      const { viewer } = c.var;
      const input = signedBy(viewer.user, 'createdByUserId', await jsonBody(c));
      if (Object.keys(input.policy ?? {}).length > 0 && !isAdmin(viewer, site))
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
    })
    .post('/tasks/:id/:signal', async (c) => {
      const [{ viewer }, { id, signal }] = [c.var, c.req.param()];
      if (!isDecisionName(signal))
        refuse(404, `There is no decision "${oneLine(signal)}". They are: ${Object.keys(decisionSchemas).join(', ')}`);
      const body = signedBy(viewer.user, 'by', await jsonBody(c));
      const { commit, ...rest } = body;
      const { requestId = randomUUID(), ...fields } = validate(
        decisionSchemas[signal],
        signal === 'approve' ? body : rest,
      );
      const seen = signal === 'approve' ? undefined : validate(commitSchema, commit, 'commit');

      const task = await site.task(id);
      if (signal === 'close' && !mayClose(await task.state(), viewer, isAdmin(viewer, site)))
        refuse(
          403,
          `${viewer.user} may not close this task: that is for its responsible person, its creator, an assignee or an admin`,
        );
      const reason = await objectionToCommit(task, seen, requestId);
      const receipt: Receipt = reason
        ? { status: 'refused', requestId, reason }
        : await task.decide(signal, { ...fields, requestId } as DecisionPayload<DecisionName>);
      return c.json(receipt, RECEIPT_STATUSES[receipt.status]);
    });
}
