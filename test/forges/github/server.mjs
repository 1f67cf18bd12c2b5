import { execFile } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { checkRequest, completeReply } from './description.mjs';
import { Repository } from './repository.mjs';
import { graphql, Reply, ROUTES } from './routes.mjs';

const PATTERNS = Object.keys(ROUTES).map((route) => [
  route,
  new RegExp(`^${route.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`),
]);
const NOT_FOUND = new Reply(404, { message: 'Not Found' });

/**
 * A stand-in for GitHub Enterprise Server, with real git. Whatever breaks GitHub's description, in a request or in a
 * reply, is added to `violations`.
 */
export async function startGitHub() {
  const dir = mkdtempSync(join(tmpdir(), 'lastword-github-'));
  const [logins, repositories] = [new Map(), new Map()];
  const [violations, calls] = [[], []];
  /** By login: the calls that count against the hourly limit, and all of them. */
  const usage = {};

  function callRoute(request, url, login, body) {
    const line = `${request.method} ${url.pathname.replace('/api/v3', '')}`;
    const [route, pattern] = PATTERNS.find(([, each]) => each.test(line)) ?? [];
    if (!route) throw new Error(`There is no route for ${line}`);
    const [params, query] = [pattern.exec(line).groups ?? {}, Object.fromEntries(url.searchParams)];
    // An empty write is how `doctor` asks whether it may write.
    if (JSON.stringify(body) === '{}') return new Reply(422, { message: 'Invalid request.' });
    checkRequest(route, query, body);
    const repo = repositories.get(params.repo);
    const number = params.issue_number ?? params.pull_number;
    const issue = repo?.issues[number - 1];
    if ((params.repo && !repo) || (number && !issue) || (params.pull_number && !issue.pull)) return NOT_FOUND;
    let reply;
    try {
      const result = ROUTES[route]({ repo, issue, login, params, query, body });
      reply = result instanceof Reply ? result : paged(result, request.method === 'GET' ? query : {});
    } catch (error) {
      if (!(error instanceof Reply)) throw error;
      reply = error;
    }
    return new Reply(reply.status, completeReply(route, reply.status, reply.body), reply.headers);
  }

  function callApi(request, url, login, sent) {
    if (!login) return new Reply(401, { message: 'Bad credentials' });
    const body = sent.length > 0 ? JSON.parse(sent) : undefined;
    const reply =
      url.pathname === '/api/graphql'
        ? new Reply(200, graphql(repositories, body))
        : callRoute(request, url, login, body);
    const etag = `W/"${createHash('sha256')
      .update(JSON.stringify(reply.body ?? ''))
      .digest('hex')}"`;
    const isSame = request.method === 'GET' && request.headers['if-none-match'] === etag;
    calls.push(`${request.method} ${request.url}`);
    usage[login].all++;
    if (!isSame) usage[login].counted++;
    return isSame ? new Reply(304) : new Reply(reply.status, reply.body, { etag, ...reply.headers });
  }

  async function serveGit(request, url, repo, login, sent) {
    const isPush = `${url.pathname}${url.search}`.endsWith('git-receive-pack');
    if (isPush && !repo.mayWrite(login)) return new Reply(401, undefined, { 'www-authenticate': 'Basic' });
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: dir,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers['git-protocol'],
      REMOTE_USER: login,
      REQUEST_METHOD: request.method,
      PATH_INFO: url.pathname.replace('/acme', ''),
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    };
    const running = promisify(execFile)('git', ['http-backend'], { env, encoding: 'buffer', maxBuffer: 2 ** 28 });
    running.child.stdin.on('error', () => {}).end(sent);
    const { stdout } = await running;
    if (isPush && request.method === 'POST') repo.afterPush(login);
    const end = stdout.indexOf('\r\n\r\n');
    const headers = stdout
      .toString('latin1', 0, end)
      .split('\r\n')
      .map((line) => line.toLowerCase().split(': '));
    return new Reply(200, stdout.subarray(end + 4), Object.fromEntries(headers));
  }

  async function answer(request, sent) {
    const url = new URL(request.url, 'http://localhost');
    const [scheme, credentials = ''] = request.headers.authorization?.split(' ') ?? [];
    const login = logins.get(scheme === 'Basic' ? atob(credentials).split(':')[1] : credentials);
    if (/^\/api\/(v3\/|graphql)/.test(url.pathname)) return callApi(request, url, login, sent);
    const [, name, isGit, jobId] = /^\/acme\/([\w-]+)(?:(\.git)|\/logs\/(\d+))/.exec(url.pathname) ?? [];
    const repo = repositories.get(name);
    if (!repo) return NOT_FOUND;
    if (isGit) return await serveGit(request, url, repo, login, sent);
    // The link is signed, and its host must not be given the token.
    if (credentials) throw new Error('The token was sent along to the logs');
    return new Reply(200, Buffer.from(repo.checkRuns.find(({ id }) => id === Number(jobId)).log), {
      'content-type': 'text/plain',
    });
  }

  const server = createServer(async (request, response) => {
    const sent = await buffer(request).catch(() => undefined);
    if (!sent) return;
    const { status, body, headers } = await answer(request, sent).catch((error) => {
      violations.push(error.message);
      return new Reply(400, { message: error.message });
    });
    response.writeHead(status, { 'content-type': 'application/json', 'x-github-request-id': 'stand-in', ...headers });
    response.end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;

  return {
    url,
    violations,
    calls,
    usage,
    addUser(login) {
      const token = `ghp_${randomBytes(18).toString('hex')}`;
      logins.set(token, login);
      usage[login] = { counted: 0, all: 0 };
      return { login, token };
    },
    /** `acme` is its admin. */
    addRepository(name, rights) {
      const repo = new Repository(name, join(dir, `${name}.git`), `${url}/acme/${name}`, { acme: 'admin', ...rights });
      repositories.set(name, repo);
      return repo;
    },
    async stop() {
      server.closeAllConnections();
      await once(server.close(), 'close');
      rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

function paged(result, { page = 1, per_page = 30 }) {
  const items = result.check_runs ?? result;
  if (!Array.isArray(items)) return new Reply(200, result);
  const size = Math.min(per_page, 100);
  const part = items.slice((page - 1) * size, page * size);
  const headers = items.length > page * size ? { link: `<?page=${Number(page) + 1}>; rel="next"` } : {};
  return new Reply(200, result.check_runs ? { total_count: items.length, check_runs: part } : part, headers);
}
