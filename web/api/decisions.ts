import { randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import { NoWorkerError, validate } from '../../client/errors.js';
import { eventsAfter } from '../../client/events.js';
import type { Receipt, TaskHandle } from '../../client/index.js';
import { accepts } from '../../client/receipts.js';
import { type DecisionName, type DecisionPayload, decisionSchemas, isDecisionName } from '../../contract/index.js';
import { oneLine } from '../../text/index.js';
import type { Env, Viewer } from '../auth/viewer.js';
import { refuse } from '../errors.js';
import type { Site } from '../site.js';
import { jsonBody, signedBy } from './body.js';
import type { Repository } from './repository.js';
import { askersOf, isTrustedToApprove, mayClose, objectionToOwnApproval } from './rights.js';
import { commitSchema } from './shapes.js';
import { objectionToStale, type Sent } from './stale.js';

const RECEIPT_STATUSES = { accepted: 200, pending: 202, refused: 409 } as const;

/** A decision that is sent again may be what changed the task. */
async function receiptOfRefusal(task: TaskHandle, sent: Sent, reason: string): Promise<Receipt> {
  const { requestId } = sent;
  return (await eventsAfter(task, 0)).some((event) => accepts(event, sent))
    ? { status: 'accepted', requestId }
    : { status: 'refused', requestId, reason };
}

export function decisionRoutes(site: Site, repository: Repository): Hono<Env> {
  /** What the workflow does not check itself. All else is its to judge. */
  const objectionTo = async (task: TaskHandle, sent: Sent, viewer: Viewer): Promise<string | undefined> => {
    const { signal, hold, commit, by } = sent;
    const mayBeOwn = signal === 'approve' && !isTrustedToApprove(viewer, site);
    if (!commit && !mayBeOwn && signal !== 'close') return undefined;
    const state = await task.state().catch((error: unknown) => {
      // The workflow compares an approval's commit itself, so that can wait for a worker.
      if (signal !== 'approve' || mayBeOwn || !(error instanceof NoWorkerError)) throw error;
    });
    if (!state) return undefined;
    if (signal === 'close' && !mayClose(state, viewer))
      refuse(
        403,
        `${by} may not close this task: that is for its responsible person, its creator, an assignee or an admin`,
      );
    const own = mayBeOwn ? objectionToOwnApproval(state, askersOf(await eventsAfter(task, 0)), by, hold) : undefined;
    return own ?? (await objectionToStale(state, sent, repository));
  };

  return new Hono<Env>().post('/tasks/:id/:signal', async (c) => {
    const [{ viewer }, { id, signal }] = [c.var, c.req.param()];
    if (!isDecisionName(signal))
      refuse(404, `There is no decision "${oneLine(signal)}". They are: ${Object.keys(decisionSchemas).join(', ')}`);
    const body = signedBy(viewer.user, 'by', await jsonBody(c));
    const { commit, ...rest } = body;
    const { requestId = randomUUID(), ...fields } = validate(
      decisionSchemas[signal],
      signal === 'approve' ? body : rest,
    );
    const hold = 'hold' in fields ? fields.hold : undefined;
    const sent = { signal, by: viewer.user, requestId, hold, commit: validate(commitSchema, commit, 'commit') };

    const task = await site.task(id);
    const objection = await objectionTo(task, sent, viewer);
    const receipt = objection
      ? await receiptOfRefusal(task, sent, objection)
      : await task.decide(signal, { ...fields, requestId } as DecisionPayload<DecisionName>);
    return c.json(receipt, RECEIPT_STATUSES[receipt.status]);
  });
}
