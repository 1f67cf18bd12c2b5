// A browser sends its cookies to every port of a host, so any other local server may see ours. The
// cookie therefore opens only the UI's own files. Its data needs a token that the page keeps in
// `localStorage`, which no other port can read.
import { Agent, type IncomingMessage, type RequestListener, type ServerResponse, request as send } from 'node:http';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { bearsKey, derive, isSame } from '../../../host/access/key.js';
import { type FreshOrigins, isAmongOrigins, isLocalHost } from '../../../host/access/origins.js';
import { ticketCollector } from '../../../host/access/tickets.js';

const TOKEN_HEADER = 'x-lastword-token';
const SIGN_IN = 'Open Temporal UI with a fresh link from: lastword up';

/** Pages, scripts and pictures. The first folder is spelled plainly, so that it cannot be taken for `api`. */
const OWN_FILE = /^\/($|(?!api\b)\w[\w.-]*(\/|$))/;

/** Runs before the UI's own scripts. */
function pageScript(newToken?: string): string {
  return `<script>{
    ${newToken ? `localStorage.setItem('lastword-token', '${newToken}');` : ''}
    const here = new URL(location);
    if (here.searchParams.has('ticket')) {
      here.searchParams.delete('ticket');
      history.replaceState(null, '', here);
    }
    const plainFetch = fetch;
    window.fetch = (resource, options) => {
      const request = new Request(resource, options);
      if (new URL(request.url).origin === location.origin)
        request.headers.set('${TOKEN_HEADER}', localStorage.getItem('lastword-token'));
      return plainFetch(request);
    };
  }</script>`;
}

export function uiGate(key: string, origins: FreshOrigins, uiPort: () => number | undefined): RequestListener {
  const redeem = ticketCollector();
  const token = derive(key, 'token');
  const cookie = `lastword=${derive(key, 'cookie')}`;
  return (request, response) => {
    const { headers, method, url = '' } = request;
    const { host = '', origin = `http://${host}` } = headers;
    if (!isLocalHost(host) || origin !== `http://${host}` || !URL.canParse(`${origin}${url}`))
      return refuse(response, 403, 'This server answers only its own pages.');

    const { pathname, search, searchParams } = new URL(`${origin}${url}`);
    request.url = `${pathname}${search}`;
    const isOwnFile = (method === 'GET' || method === 'HEAD') && OWN_FILE.test(pathname);
    const signsIn = isOwnFile && isAmongOrigins(origins, host) && redeem(key, searchParams.get('ticket') ?? '');
    const hasCookie = headers.cookie?.split('; ').some((given) => isSame(given, cookie));
    if (!(signsIn || (isOwnFile && hasCookie) || isSame(headers[TOKEN_HEADER], token) || bearsKey(headers, key)))
      return refuse(response, 401, SIGN_IN);

    const port = uiPort();
    if (!port) return refuse(response, 503, 'Temporal UI is off: no port that web pages cannot reach was free for it.');
    if (signsIn) response.setHeader('set-cookie', `${cookie}; Path=/; HttpOnly; SameSite=Lax; Max-Age=31536000`);
    relay(request, response, port, pageScript(signsIn ? token : undefined)).catch(() =>
      response.headersSent ? response.destroy() : refuse(response, 502, 'Temporal UI did not answer.'),
    );
  };
}

/** Node's own would go by way of a proxy, under `NODE_USE_ENV_PROXY`. */
const direct = new Agent({ keepAlive: true });

function refuse(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { 'content-type': 'text/plain', 'cache-control': 'no-store' }).end(`${reason}\n`);
}

async function relay(request: IncomingMessage, response: ServerResponse, port: number, script: string): Promise<void> {
  const { authorization: _key, [TOKEN_HEADER]: _token, 'accept-encoding': _encoding, ...headers } = request.headers;
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = send(
      { host: '127.0.0.1', port, method: request.method, path: request.url, headers, agent: direct },
      resolve,
    );
    request.pipe(outgoing.on('error', reject));
    response.on('close', () => response.writableFinished || outgoing.destroy());
  });
  response.statusCode = answer.statusCode ?? 502;
  for (const [name, value = ''] of Object.entries(answer.headers)) response.appendHeader(name, value);
  // Rendered Markdown comes with a policy that allows no script of ours, and fetches nothing.
  const isApp = answer.headers['content-type']?.startsWith('text/html') && !answer.headers['content-security-policy'];
  if (!isApp) return await pipeline(answer, response);

  const page = (await text(answer)).replace('<head>', `<head>${script}`);
  response.removeHeader('content-length');
  response.setHeader('cache-control', 'no-store').setHeader('referrer-policy', 'same-origin').end(page);
}
