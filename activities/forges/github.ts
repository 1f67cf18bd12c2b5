import { ForgeError, ifStatus, UnavailableError } from './api.js';
import { branchInPath, Forge, loginIn, STATUS_NAME, sameName, withQuery } from './forge.js';
import type {
  Check,
  ForgeMerge,
  ForgeReview,
  Issue,
  Labelling,
  LineComment,
  MergeMethod,
  Proposal,
  PullRequest,
} from './types.js';
import type { CommentJson, IssueJson, PullRequestJson, ReviewJson, User } from './wire.js';

interface EventJson {
  id: number;
  event: string;
  actor: User;
  created_at: string;
  label?: { name: string };
}

interface CheckRunJson {
  id: number;
  name: string;
  status: string;
  conclusion: string | null;
  html_url: string | null;
  output: { title: string | null; summary: string | null };
  app: { slug?: string } | null;
}

const CONCLUSIONS = new Map<string | null, Check['state']>([
  ['success', 'passed'],
  ['failure', 'failed'],
  ['timed_out', 'failed'],
  ['neutral', 'skipped'],
  ['skipped', 'skipped'],
]);

const MARK_READY =
  'mutation ($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId } }';
const LAST_EDIT =
  'query ($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) { issue(number: $number) { title body lastEditedAt } } }';

/** GitHub's own hosts have the API on another. Enterprise Server has it in a folder. */
export function gitHubApi(url: string): string {
  const { host } = new URL(url);
  return /^github\.com$|\.ghe\.com$/.test(host) ? `https://api.${host}` : `${url}/api/v3`;
}

export class GitHub extends Forge {
  async mayWrite(login: string): Promise<boolean> {
    const path = `${this.at}/collaborators/${encodeURIComponent(login)}/permission`;
    const rights = login ? await this.api.get<{ permission: string }>(path).catch(ifStatus(404)) : undefined;
    return rights?.permission === 'admin' || rights?.permission === 'write';
  }

  async openPullRequestFrom(branch: string): Promise<PullRequest | undefined> {
    const head = encodeURIComponent(`${this.location.repo.split('/')[0]}:${branch}`);
    const found = await this.api.get<PullRequestJson[]>(`${this.at}/pulls?state=open&head=${head}`);
    return found.map((json) => this.asPullRequest(json)).find((pull) => pull.branch === branch && !pull.isFromFork);
  }

  async open(proposal: Proposal): Promise<PullRequest> {
    const { title, body, branch: head, baseBranch: base, isDraft: draft } = proposal;
    try {
      return this.asPullRequest(await this.api.send('POST', `${this.at}/pulls`, { title, body, head, base, draft }));
    } catch (error) {
      // Some plans have no drafts.
      if (!(draft && error instanceof ForgeError && /draft/i.test(error.said))) throw error;
      return await this.open({ ...proposal, isDraft: false });
    }
  }

  async retitle({ number }: PullRequest, title: string, body: string): Promise<void> {
    await this.api.send('PATCH', `${this.at}/pulls/${number}`, { title, body });
  }

  async markReady({ nodeId }: PullRequest): Promise<void> {
    await this.graphql(MARK_READY, { id: nodeId });
  }

  // The address of these two lists never changes, so that GitHub can answer "not modified".

  async changedPullRequests(sinceMs: number): Promise<PullRequest[]> {
    const path = `${this.at}/pulls?state=all&sort=updated&direction=desc`;
    return (await this.changedIn<PullRequestJson>(path, sinceMs)).map((json) => this.asPullRequest(json));
  }

  async changedIssues(label: string, sinceMs: number): Promise<Issue[]> {
    const path = `${this.at}/issues?state=open&labels=${encodeURIComponent(label)}&sort=updated&direction=desc`;
    return (await this.changedIn<IssueJson>(path, sinceMs)).map((json) => this.asIssue(json));
  }

  async merge({ number }: PullRequest, { commit, title, message }: ForgeMerge, method: MergeMethod): Promise<void> {
    const merge = { sha: commit, merge_method: method, commit_title: title, commit_message: message };
    await this.api.send('PUT', `${this.at}/pulls/${number}/merge`, merge);
  }

  /** After a force-push, GitHub may say that an earlier review was given on the new commit. */
  async reviews(number: number): Promise<ForgeReview[]> {
    const reviews = await this.all<ReviewJson>(`${this.at}/pulls/${number}/reviews`);
    const events = reviews.length > 0 ? await this.events(number) : [];
    const pushedMs = Date.parse(events.findLast(({ event }) => event === 'head_ref_force_pushed')?.created_at ?? '');
    return reviews.flatMap((json) =>
      this.asReviews(Date.parse(json.submitted_at) <= pushedMs ? { ...json, commit_id: null } : json),
    );
  }

  async lineComments(number: number, reviewId: number): Promise<LineComment[]> {
    // The list for one review has places in the diff, and no lines.
    type Json = { pull_request_review_id: number; path: string; body: string; line?: number; original_line?: number };
    return (await this.all<Json>(`${this.at}/pulls/${number}/comments`))
      .filter((json) => json.pull_request_review_id === reviewId)
      .map(({ path, line, original_line, body }) => ({ file: path, line: line ?? original_line ?? null, body }));
  }

  /** One line outside the diff would fail them all. */
  async placeable<T extends LineComment>(number: number, comments: T[]): Promise<T[]> {
    const files = await this.all<{ filename: string; patch?: string }>(`${this.at}/pulls/${number}/files`);
    return comments.filter(({ file, line }) => {
      const patch = files.find(({ filename }) => filename === file)?.patch ?? '';
      return [...patch.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)].some(
        ([, first, count = 1]) => line !== null && line >= Number(first) && line < Number(first) + Number(count),
      );
    });
  }

  async addLineComments(number: number, commit: string, body: string, comments: LineComment[]): Promise<void> {
    await this.api.send('POST', `${this.at}/pulls/${number}/reviews`, {
      commit_id: commit,
      event: 'COMMENT',
      body,
      comments: comments.map(({ file, line, body }) => ({ path: file, line, side: 'RIGHT', body })),
    });
  }

  async checks(commit: string): Promise<Check[]> {
    const runs: CheckRunJson[] = [];
    for await (const page of this.bodies<{ check_runs: CheckRunJson[] }>(`${this.at}/commits/${commit}/check-runs`))
      runs.push(...page.check_runs);
    const fromRuns = runs.map(({ id, name, status, conclusion, html_url, output, app }) => ({
      name,
      state: status === 'completed' ? (CONCLUSIONS.get(conclusion) ?? 'stopped') : 'pending',
      description: [output.title, output.summary].filter(Boolean).join('\n'),
      url: html_url ?? '',
      jobId: app?.slug === 'github-actions' ? id : undefined,
    }));
    return [...(await this.statusChecks(commit)), ...fromRuns];
  }

  async requiredChecks(branch: string): Promise<string[]> {
    type Rule = { parameters?: { required_status_checks?: { context: string }[] } };
    type Branch = { protection?: { required_status_checks?: { contexts?: string[]; enforcement_level?: string } } };
    const [{ protection }, rules = []] = await Promise.all([
      this.api.get<Branch>(`${this.at}/branches/${branchInPath(branch)}`),
      // Some plans and older servers have no rulesets.
      this.all<Rule>(`${this.at}/rules/branches/${branchInPath(branch)}`).catch(ifStatus(403, 404)),
    ]);
    const { contexts = [], enforcement_level: level } = protection?.required_status_checks ?? {};
    const fromRules = rules.flatMap(({ parameters }) => parameters?.required_status_checks ?? []);
    return [...(level === 'off' ? [] : contexts), ...fromRules.map(({ context }) => context)].filter(
      (name) => name !== STATUS_NAME,
    );
  }

  async labelling(issue: Issue, label: string): Promise<Labelling | undefined> {
    const events = await this.events(issue.number);
    const put = events.findLast((each) => each.event === 'labeled' && sameName(each.label?.name ?? '', label));
    if (!put) return undefined;
    const [owner, name] = this.location.repo.split('/');
    type Edits = { repository: { issue: { title: string; body: string; lastEditedAt: string | null } } };
    const now = (await this.graphql<Edits>(LAST_EDIT, { owner, name, number: issue.number })).repository.issue;
    if (now.title !== issue.title || now.body !== issue.body) throw new UnavailableError('the issue is being edited');
    const isRenamed = events.slice(events.indexOf(put)).some(({ event }) => event === 'renamed');
    const isEditedSince = isRenamed || Date.parse(now.lastEditedAt ?? '') >= Date.parse(put.created_at);
    return { id: put.id, by: loginIn(put.actor), isEditedSince };
  }

  protected commentsJson(number: number): Promise<CommentJson[]> {
    return this.all(`${this.at}/issues/${number}/comments`);
  }

  protected pages<T>(path: string): AsyncIterable<T[]> {
    return this.bodies<T[]>(path);
  }

  private async *bodies<T>(path: string): AsyncIterable<T> {
    for (let page = 1; ; page++) {
      const { body, hasNext } = await this.api.page<T>(withQuery(path, `per_page=100&page=${page}`));
      yield body;
      // "Not modified" speaks of this page alone, and a full one may have gained a next.
      if (!hasNext && !(Array.isArray(body) && body.length === 100)) return;
    }
  }

  private events(number: number): Promise<EventJson[]> {
    return this.all(`${this.at}/issues/${number}/timeline`);
  }

  private async graphql<T>(query: string, variables: object): Promise<T> {
    const url = `${gitHubApi(this.location.url).replace(/\/v3$/, '')}/graphql`;
    type Json = { data: T; errors?: { type?: string; message: string }[] };
    const { data, errors: [error] = [] } = await this.api.send<Json>('POST', url, { query, variables });
    if (error?.type === 'RATE_LIMITED') throw new UnavailableError("the forge's rate limit is reached", 60_000);
    if (error) throw new ForgeError('a call to GraphQL', 200, error.message);
    return data;
  }
}
