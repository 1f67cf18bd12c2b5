import { randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import { NoWorkerError, validate } from '../../client/errors.js';
import type { Receipt, StartOptions, TaskEvent, TaskHandle } from '../../client/index.js';
import { accepts } from '../../client/receipts.js';
import { checkStart } from '../../client/start.js';
import {
  branchOf,
  type DecisionName,
  type DecisionPayload,
  decisionSchemas,
  isDecisionName,
} from '../../contract/index.js';
import { oneLine } from '../../text/index.js';
import { type Env, isAdmin } from '../auth/viewer.js';
import { refuse } from '../errors.js';
import type { Site } from '../site.js';
import { jsonBody, signedBy } from './body.js';
import type { Repository } from './repository.js';
import { mayClose } from './rights.js';
import { commitSchema, eventsQuery } from './shapes.js';
import { objectionToStale, type Sent } from './stale.js';

const RECEIPT_STATUSES = { accepted: 200, pending: 202, refused: 409 } as const;

export async function eventsAfter(task: TaskHandle, after: number): Promise<TaskEvent[]> {
  const events: TaskEvent[] = [];
  for await (const event of task.events({ after, follow: false })) events.push(event);
  return events;
}

/** The receipt of a decision that is for the task as it no longer is. Any other is the workflow's to judge. */
async function receiptIfStale(task: TaskHandle, repository: Repository, sent: Sent): Promise<Receipt | undefined> {
  const { signal, hold, commit, requestId } = sent;
  if (!commit && (signal !== 'close' || hold === undefined)) return undefined;
  const state = await task.state().catch((error: unknown) => {
    // The workflow compares an approval's commit itself, so that can wait for a worker.
    if (signal !== 'approve' || !(error instanceof NoWorkerError)) throw error;
  });
  const reason = state && objectionToStale((await repository.look(state)).state, sent);
  if (!reason) return undefined;
  // A decision that is sent again may be what changed the task.
  return (await eventsAfter(task, 0)).some((event) => accepts(event, sent))
    ? { status: 'accepted', requestId }
    : { status: 'refused', requestId, reason };
}

export function taskRoutes(site: Site, repository: Repository): Hono<Env> {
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
      const seen = validate(commitSchema, commit, 'commit');

      const task = await site.task(id);
      if (signal === 'close' && !mayClose(await task.state(), viewer, isAdmin(viewer, site)))
        refuse(
          403,
          `${viewer.user} may not close this task: that is for its responsible person, its creator, an assignee or an admin`,
        );
      const hold = 'hold' in fields ? fields.hold : undefined;
      const receipt =
        (await receiptIfStale(task, repository, { signal, by: viewer.user, requestId, hold, commit: seen })) ??
        (await task.decide(signal, { ...fields, requestId } as DecisionPayload<DecisionName>));
      return c.json(receipt, RECEIPT_STATUSES[receipt.status]);
    });
}
