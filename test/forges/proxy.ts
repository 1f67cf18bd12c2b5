import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/**
 * Stands between lastword and a forge. `meddle` is given each call as "METHOD path", and may return a reply
 * `{ status, headers }`, `'drop'` to cut the connection, or a function to run between the forge's answer and that cut.
 */
export async function startProxy(target) {
  const proxy = { url: '', calls: [], meddle: () => undefined };
  const server = createServer(async (request, response) => {
    try {
      const body = await buffer(request);
      const call = `${request.method} ${request.url}`;
      proxy.calls.push(call);
      const act = await proxy.meddle(call);
      if (act === 'drop') return response.destroy();
      if (act?.status) return response.writeHead(act.status, act.headers).end('{"message":"Not now"}');
      const { method, headers } = request;
      const [answer] = await once(
        send(`${target}${request.url}`, { method, headers, agent: false }).end(body),
        'response',
      );
      const text = await buffer(answer);
      if (!act) return response.writeHead(answer.statusCode, answer.headers).end(text);
      await act();
    } catch {}
    response.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  proxy.url = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return proxy;
}
