import { randomBytes } from 'node:crypto';
import pRetry from 'p-retry';
import { apiAt, startGitea } from '../support/gitea.ts';
import { startGitHub } from './github/server.mjs';

// What people and CI do on a forge, through its API and with none of lastword's code.

const RIGHTS = { bot: 'write', lead: 'write', dev: 'write', reader: 'read' };

/** A real Gitea, or the stand-in for GitHub. `acme` owns each repository, and `stranger` has no rights. */
export async function startHost(type) {
  const server = await (type === 'gitea' ? startGitea() : startGitHub());
  const users = { acme: server.admin ?? server.addUser('acme') };
  for (const login of [...Object.keys(RIGHTS), 'stranger']) users[login] = await server.addUser(login);
  return {
    type,
    server,
    users,
    stop: server.stop,
    async addRepository() {
      // It names tasks, and all tests share one namespace.
      const name = `shop${randomBytes(4).toString('hex')}`;
      const inner = await server.addRepository(name, RIGHTS);
      return drive(type, server.url, users, name, inner);
    },
  };
}

function drive(type, url, users, name, inner) {
  const isGitea = type === 'gitea';
  const root = `${url}/api/${isGitea ? 'v1' : 'v3'}/repos/acme/${name}`;
  const as = (login) => apiAt(root, `token ${users[login].token}`);
  const get = (path) => as('acme')('GET', path);
  const reviews = (number) => get(`/pulls/${number}/reviews`);
  let labelId;
  return {
    name,
    /** The stand-in's own record of it. */
    inner,
    get,
    as,
    reviews,
    pushUrl: `${url.replace('//', `//dev:${users.dev.token}@`)}/acme/${name}.git`,
    pulls: () => get('/pulls?state=all'),
    pull: (number) => get(`/pulls/${number}`),
    comments: async (number) => (await get(`/issues/${number}/comments`)).map(({ body }) => body),

    /** `verdict` is `approve` or `changes`, and `lines` are `[path, line, body]`. */
    async review(login, number, verdict, { body = 'Reviewed.', lines = [], commit } = {}) {
      return await as(login)('POST', `/pulls/${number}/reviews`, {
        event: verdict === 'changes' ? 'REQUEST_CHANGES' : isGitea ? 'APPROVED' : 'APPROVE',
        body,
        commit_id: commit ?? (await get(`/pulls/${number}`)).head.sha,
        comments: lines.map(([path, line, text]) => ({ path, body: text, [isGitea ? 'new_position' : 'line']: line })),
      });
    },
    dismiss: (number, { id }) =>
      as('acme')(isGitea ? 'POST' : 'PUT', `/pulls/${number}/reviews/${id}/dismissals`, { message: 'No.' }),
    async lineComments(number) {
      const lists = isGitea ? (await reviews(number)).map(({ id }) => `/reviews/${id}`) : [''];
      const all = await Promise.all(lists.map((list) => get(`/pulls/${number}${list}/comments`)));
      return all.flat().map(({ path, line, position, body }) => ({ path, line: isGitea ? position : line, body }));
    },

    report: (commit, context, state, description = '') =>
      as('dev')('POST', `/statuses/${commit}`, { context, state, description }),
    /** The state of lastword's own status. */
    async status(commit) {
      const own = (await get(`/commits/${commit}/statuses`)).filter(({ context }) => context === 'lastword');
      const latest = own.sort((a, b) => a.id - b.id).at(-1);
      return latest?.state ?? latest?.status;
    },
    async protect({ approvals = 0, contexts = [] }) {
      if (!isGitea) return Object.assign(inner.protection, { approvals, contexts });
      await as('acme')('POST', '/branch_protections', {
        rule_name: 'main',
        required_approvals: approvals,
        enable_status_check: contexts.length > 0,
        status_check_contexts: contexts,
      });
    },
    /** Gitea takes a moment to find that it can. */
    merge: (login, number) =>
      pRetry(
        () =>
          as(login)(
            isGitea ? 'POST' : 'PUT',
            `/pulls/${number}/merge`,
            isGitea ? { Do: 'squash' } : { merge_method: 'squash' },
          ),
        {
          factor: 1,
          retries: 30,
        },
      ),
    close: (number) => as('dev')('PATCH', `/pulls/${number}`, { state: 'closed' }),

    addIssue: async (login, title, body) => (await as(login)('POST', '/issues', { title, body })).number,
    async label(login, number) {
      if (isGitea) labelId ??= (await as('acme')('POST', '/labels', { name: 'lastword', color: '#336699' })).id;
      await as(login)('POST', `/issues/${number}/labels`, { labels: [labelId ?? 'lastword'] });
    },
    unlabel: (number) => as('lead')('DELETE', `/issues/${number}/labels`),
  };
}
