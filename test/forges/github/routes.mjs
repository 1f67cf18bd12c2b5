import { nextId, now } from './repository.mjs';

// What GitHub does, written from its documentation and from what its users report. Each route returns the fields that
// matter, and the description fills in the rest.

export class Reply {
  constructor(status, body, headers) {
    Object.assign(this, { status, body, headers });
  }
}

function refuse(status, message) {
  throw new Reply(status, { message });
}

const created = (body) => new Reply(201, body);
const writer = ({ repo, login }) =>
  repo.mayWrite(login) || refuse(403, 'Resource not accessible by personal access token');
const sized = (body) => ((body ?? '').length > 65_536 ? refuse(422, 'Body is too long') : body);
const latestFirst = (issues) =>
  issues.toSorted((a, b) => b.updatedAt.localeCompare(a.updatedAt) || b.number - a.number);
const inOrder = (issues, { sort, direction }) =>
  sort === 'updated' && direction === 'desc' ? latestFirst(issues) : issues;
const inState = (issues, { state = 'open' }) => issues.filter((issue) => state === 'all' || issue.state === state);

function common({ number, user, title, body, state, updatedAt, closedAt }) {
  return { number, user: { login: user }, title, body, state, updated_at: updatedAt, closed_at: closedAt };
}

function issueJson(issue) {
  return { ...common(issue), labels: issue.labels.map((name) => ({ name })), ...(issue.pull && { pull_request: {} }) };
}

function listedPull(repo, issue) {
  const { branch, head, base, draft, merge } = issue.pull;
  return {
    ...common(issue),
    node_id: `PR_${repo.name}_${issue.number}`,
    html_url: `${repo.url}/pull/${issue.number}`,
    draft,
    head: { ref: branch, sha: head, repo: { id: repo.id } },
    base: { ref: base, repo: { id: repo.id } },
    merged_at: merge ? issue.closedAt : null,
    // Before a merge it is a trial commit.
    merge_commit_sha: merge?.commit ?? 'f'.repeat(40),
  };
}

function pullJson(repo, issue) {
  const { merge } = issue.pull;
  const more = { merged: !!merge, merged_by: merge ? { login: merge.by } : null, mergeable: null };
  const state = repo.isBlocked(issue.pull) ? 'blocked' : 'clean';
  return { ...listedPull(repo, issue), ...more, mergeable_state: repo.knowsMergeable ? state : 'unknown' };
}

function ownComment({ repo, params }) {
  const has = ({ id }) => id === Number(params.comment_id);
  const issue = repo.issues.find(({ comments }) => comments.some(has)) ?? refuse(404, 'Not Found');
  return { issue, comment: issue.comments.find(has) };
}

const R = '/repos/{owner}/{repo}';

export const ROUTES = {
  'GET /user': ({ login }) => ({ login, user_view_type: 'private' }),
  [`GET ${R}`]: ({ repo, login }) => ({
    default_branch: 'main',
    allow_squash_merge: true,
    permissions: { push: repo.mayWrite(login) },
  }),
  [`GET ${R}/collaborators/{username}/permission`]: ({ repo, params }) => ({
    permission: repo.rights[params.username] ?? 'read',
  }),
  [`GET ${R}/branches/{branch}`]: ({ repo }) => ({
    protection: { required_status_checks: { contexts: repo.protection.contexts } },
  }),
  [`GET ${R}/rules/branches/{branch}`]: () => [],

  [`GET ${R}/pulls`]: ({ repo, query }) =>
    inOrder(inState(repo.issues, query), query)
      .filter(({ pull }) => pull && (!query.head || query.head === `acme:${pull.branch}`))
      .map((issue) => listedPull(repo, issue)),
  [`POST ${R}/pulls`](call) {
    const { repo, login, body } = call;
    writer(call);
    const head = repo.tips().get(body.head) ?? refuse(422, 'Validation Failed');
    if (inState(repo.issues, {}).some(({ pull }) => pull?.branch === body.head))
      refuse(422, 'A pull request already exists');
    if (body.draft && !repo.hasDrafts) refuse(422, 'Draft pull requests are not supported in this repository.');
    sized(body.body);
    const pull = { branch: body.head, head, base: body.base, draft: !!body.draft, reviews: [], lineComments: [] };
    return created(pullJson(repo, repo.addIssue(login, body, pull)));
  },
  [`GET ${R}/pulls/{pull_number}`]: ({ repo, issue }) => pullJson(repo, issue),
  [`PATCH ${R}/pulls/{pull_number}`]({ repo, issue, body: { state, ...text } }) {
    sized(text.body);
    Object.assign(issue, text, { updatedAt: now() });
    if (state) repo.setState(issue, state);
    return pullJson(repo, issue);
  },
  [`GET ${R}/pulls/{pull_number}/files`]: ({ repo, issue }) => repo.files(issue.pull),
  [`PUT ${R}/pulls/{pull_number}/merge`](call) {
    const { repo, issue, login, body } = call;
    writer(call);
    if (issue.state !== 'open' || issue.pull.draft) refuse(405, 'Pull Request is not mergeable');
    if (body.sha && body.sha !== issue.pull.head)
      refuse(409, 'Head branch was modified. Review and try the merge again.');
    // By default, protection does not bind an admin.
    if (repo.isBlocked(issue.pull) && repo.rights[login] !== 'admin')
      refuse(405, 'Required reviews or checks are missing');
    const message = `${body.commit_title ?? issue.title}\n\n${body.commit_message ?? ''}`;
    return { sha: repo.squash(issue, login, message), merged: true };
  },

  [`GET ${R}/pulls/{pull_number}/reviews`]: ({ issue }) => issue.pull.reviews,
  [`POST ${R}/pulls/{pull_number}/reviews`]({ repo, issue, login, body }) {
    const { pull } = issue;
    const { event, comments = [], commit_id = pull.head } = body;
    if (event !== 'COMMENT' && login === issue.user) refuse(422, 'Can not review your own pull request');
    if (!comments.every((comment) => repo.isInDiff(pull, comment))) refuse(422, 'Line could not be resolved');
    const state = { APPROVE: 'APPROVED', REQUEST_CHANGES: 'CHANGES_REQUESTED', COMMENT: 'COMMENTED' }[event];
    const review = {
      id: nextId(),
      user: { login },
      body: sized(body.body) ?? '',
      state,
      commit_id,
      submitted_at: now(),
    };
    // A member of a private organization looks like anyone else.
    pull.reviews.push({ ...review, author_association: 'NONE' });
    pull.lineComments.push(
      ...comments.map((comment) => ({ ...comment, user: { login }, pull_request_review_id: review.id })),
    );
    issue.updatedAt = now();
    return review;
  },
  [`PUT ${R}/pulls/{pull_number}/reviews/{review_id}/dismissals`]({ issue, params }) {
    issue.updatedAt = now();
    return Object.assign(
      issue.pull.reviews.find(({ id }) => id === Number(params.review_id)),
      { state: 'DISMISSED' },
    );
  },
  [`GET ${R}/pulls/{pull_number}/comments`]: ({ issue }) => issue.pull.lineComments,

  [`GET ${R}/issues`]: ({ repo, query }) =>
    inOrder(inState(repo.issues, query), query)
      .filter(({ labels }) => !query.labels || labels.includes(query.labels))
      .map(issueJson),
  [`POST ${R}/issues`]: ({ repo, login, body }) => created(issueJson(repo.addIssue(login, body))),
  [`GET ${R}/issues/{issue_number}`]: ({ issue }) => issueJson(issue),
  [`PATCH ${R}/issues/{issue_number}`]({ repo, issue, login, body }) {
    if (body.title) repo.record(issue, login, 'renamed', { rename: { from: issue.title, to: body.title } });
    return issueJson(Object.assign(issue, body, { updatedAt: now() }, body.body && { editedAt: now() }));
  },
  [`POST ${R}/issues/{issue_number}/labels`]({ repo, issue, login, body }) {
    // Triage, which reads as `read`, is enough for this.
    if (!repo.rights[login]) refuse(404, 'Not Found');
    for (const name of body.labels) repo.record(issue, login, 'labeled', { label: { name } });
    issue.labels.push(...body.labels);
    return issue.labels.map((name) => ({ name }));
  },
  [`DELETE ${R}/issues/{issue_number}/labels`]({ issue }) {
    Object.assign(issue, { labels: [], updatedAt: now() });
    return new Reply(204);
  },
  [`GET ${R}/issues/{issue_number}/timeline`]: ({ issue }) => issue.events,
  [`GET ${R}/issues/{issue_number}/comments`]: ({ issue }) => issue.comments,
  [`POST ${R}/issues/{issue_number}/comments`]({ issue, login, body }) {
    issue.comments.push({ id: nextId(), user: { login }, body: sized(body.body) });
    issue.updatedAt = now();
    return created(issue.comments.at(-1));
  },
  [`PATCH ${R}/issues/comments/{comment_id}`]: (call) =>
    Object.assign(ownComment(call).comment, { body: sized(call.body.body) }),
  [`DELETE ${R}/issues/comments/{comment_id}`](call) {
    const { issue, comment } = ownComment(call);
    issue.comments.splice(issue.comments.indexOf(comment), 1);
    return new Reply(204);
  },

  [`POST ${R}/statuses/{sha}`]({ repo, params, body }) {
    const status = { id: nextId(), ...body };
    repo.statuses.push({ ...status, sha: params.sha });
    return created(status);
  },
  [`GET ${R}/commits/{ref}/statuses`]: ({ repo, params }) =>
    repo.statuses.flatMap(({ sha, ...status }) => (sha === params.ref ? status : [])).reverse(),
  [`GET ${R}/commits/{ref}/check-runs`]: ({ repo, params }) => ({
    check_runs: repo.checkRuns.flatMap(({ log, ...run }) => (run.head_sha === params.ref ? run : [])),
  }),
  [`GET ${R}/actions/jobs/{job_id}/logs`]: ({ repo, params }) =>
    new Reply(302, undefined, { location: `${repo.url}/logs/${params.job_id}` }),
};

/** The two things that only GraphQL can do. The description does not cover it. */
export function graphql(repositories, { query, variables }) {
  if (query.includes('markPullRequestReadyForReview')) {
    const [, name, number] = variables.id.split('_');
    repositories.get(name).issues[number - 1].pull.draft = false;
    return { data: { markPullRequestReadyForReview: { clientMutationId: null } } };
  }
  const { title, body, editedAt } = repositories.get(variables.name).issues[variables.number - 1];
  return { data: { repository: { issue: { title, body: body ?? '', lastEditedAt: editedAt } } } };
}
