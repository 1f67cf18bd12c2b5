// A service that turns tickets into tasks. See README.md beside it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { connect, InvalidInputError, TaskConflictError, TaskNotFoundError } from 'lastword/client';

const { TASK_QUEUE, TOKEN, PORT = 3000 } = process.env;
if (!TASK_QUEUE || !TOKEN) throw new Error('Set TASK_QUEUE to the taskQueue of your workers, and TOKEN to a secret');

const lastword = await connect({ taskQueue: TASK_QUEUE });
const followed = new Set();

/** A real service would write on the ticket here, and store `seq` to go on from with `events({ after })`. */
async function follow(task) {
  if (followed.has(task.id)) return;
  followed.add(task.id);
  try {
    for await (const event of task.events()) {
      if (event.type === 'phase') console.log(`${task.id}: round ${event.round}`);
      if (event.type === 'hold.opened') console.log(`${task.id}: waits for ${event.hold.assignees.join(' or ')}`);
      if (event.type === 'task.ended') console.log(`${task.id}: ${event.status}`);
    }
  } catch (error) {
    console.error(`${task.id}: ${error.message}`);
    followed.delete(task.id);
  }
}

const routes = {
  // The id comes from the ticket, so a tracker that sends it twice starts one task.
  async 'POST /tickets'({ number, text, assignee }) {
    if (!Number.isInteger(number)) throw new InvalidInputError('number: must be a whole number');
    const task = await lastword.start({
      id: `ticket-${number}`,
      request: text,
      responsibleUserId: assignee,
      metadata: { ticket: number },
    });
    void follow(task);
    return { task: task.id };
  },

  async 'POST /merged'({ branch, by }) {
    const [, id] = /^lastword\/(.+)/.exec(branch) ?? [];
    return id ? await lastword.task(id).close({ by, merged: true, requestId: 'merged' }) : { status: 'ignored' };
  },
};

function statusOf(error) {
  if (error instanceof InvalidInputError || error instanceof SyntaxError) return 400;
  if (error instanceof TaskNotFoundError) return 404;
  return error instanceof TaskConflictError ? 409 : 500;
}

async function answer(request) {
  const route = routes[`${request.method} ${request.url}`];
  if (request.headers.authorization !== `Bearer ${TOKEN}`) return [401, { error: 'Wrong token' }];
  if (!route) return [404, { error: 'No such route' }];
  try {
    return [200, await route(await json(request))];
  } catch (error) {
    return [statusOf(error), { error: error.message }];
  }
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request);
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
});
await once(server.listen(PORT, '127.0.0.1'), 'listening');
console.log(`Listening on http://127.0.0.1:${server.address().port}`);
