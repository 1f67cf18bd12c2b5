import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/**
 * An HTTP server on loopback that keeps what it is sent. `answer` gives a status, or nothing to leave the response
 * hanging or to write it itself.
 */
export async function receiver(answer = () => 200) {
  const received = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const delivery = { path: request.url, headers: request.headers, body, json: JSON.parse(body), at: Date.now() };
    received.push(delivery);
    const status = answer(delivery, response);
    if (status) response.writeHead(status, { location: '/elsewhere' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, received };
}
