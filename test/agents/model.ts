import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

// A step is one of { shell }, { tool, input }, { reply }, { text }, { status, headers?, error? } and { hang },
// or a function of the request that returns one. Once the stream has begun, { error } fails inside it, { cut } drops
// the connection, and `thinkMs` delays the rest of any answer.

export const USAGE = { input_tokens: 700, output_tokens: 30 };

const messagesApi = {
  events({ shell, reply, text, tool, input }) {
    const [name, args] = shell ? ['Bash', { command: shell }] : reply ? ['StructuredOutput', reply] : [tool, input];
    const [content_block, delta] = name
      ? [
          { type: 'tool_use', id: `toolu_${randomUUID()}`, name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(args) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text },
        ];
    const message = { id: `msg_${randomUUID()}`, role: 'assistant', model: 'claude-sonnet-5-6', content: [] };
    return [
      { type: 'message_start', message: { ...message, type: 'message', usage: USAGE } },
      { type: 'content_block_start', index: 0, content_block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: name ? 'tool_use' : 'end_turn' }, usage: USAGE },
      { type: 'message_stop' },
    ];
  },
  failure: (error) => ({ type: 'error', error }),
  toolResults: ({ messages }) =>
    messages.flatMap(({ content }) => content).flatMap((block) => (block.type === 'tool_result' ? block.content : [])),
};

const responsesApi = {
  events({ shell, reply, text }) {
    const id = randomUUID();
    const item = shell
      ? { type: 'function_call', call_id: id, name: 'exec_command', arguments: JSON.stringify({ cmd: shell }) }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: text ?? JSON.stringify(reply) }] };
    const usage = { ...USAGE, total_tokens: USAGE.input_tokens + USAGE.output_tokens };
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', output_index: 0, item },
      { type: 'response.completed', response: { id, usage } },
    ];
  },
  failure: (error) => ({ type: 'response.failed', response: { status: 'failed', error } }),
  toolResults: ({ input }) => input.flatMap((item) => (item.type === 'function_call_output' ? item.output : [])),
};

const APIS = { '/v1/messages': messagesApi, '/v1/responses': responsesApi };

/** A model server on loopback. Each request takes the next step, and the last one repeats. */
export async function scriptedModel(steps) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const api = APIS[incoming.url.split('?')[0]];
    if (!api || incoming.method !== 'POST') return response.writeHead(404).end();
    const body = await json(incoming);
    const results = api.toolResults(body).map((result) => result.text ?? result);
    const request = { headers: incoming.headers, body, text: JSON.stringify(body), results };
    const next = steps[Math.min(requests.push(request), steps.length) - 1];
    const step = typeof next === 'function' ? next(request) : next;

    if (step.hang) return;
    if (step.status) {
      const error = { type: 'api_error', message: `scripted ${step.status}`, ...step.error };
      response.writeHead(step.status, { 'content-type': 'application/json', ...step.headers });
      return response.end(JSON.stringify({ type: 'error', error }));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const send = (event) => response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    const [first, ...rest] = api.events(step);
    send(first);
    await delay(step.thinkMs ?? 0);
    if (step.cut) return response.destroy();
    for (const event of step.error ? [api.failure({ message: 'scripted', ...step.error })] : rest) send(event);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
