import { InterceptingCall } from '@grpc/grpc-js';
import { Client, Connection } from '@temporalio/client';
import { listen } from '../../dist/web/listen.js';
import { Site } from '../../dist/web/site.js';

/** The page's server, with the name of every call that it makes to Temporal in `calls`. Its key is `key`. */
export async function countedSite({ address, apiKey, taskQueue, project }) {
  const calls = [];
  const count = (options, next) => {
    calls.push(options.method_definition.path.split('/').at(-1));
    return new InterceptingCall(next(options));
  };
  const connection = await Connection.connect({ address, apiKey, tls: false, interceptors: [count] });
  const site = await Site.open({
    client: new Client({ connection }),
    taskQueue,
    project: () => project,
    key: 'key',
    embedded: () => undefined,
  });
  const server = await listen(site, 0, '127.0.0.1');
  return { calls, url: `http://127.0.0.1:${server.port}`, close: () => server.close().then(() => connection.close()) };
}
