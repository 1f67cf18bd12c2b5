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

/** A draft is nothing but this before the title. */
const DRAFT = 'WIP: ';

interface EventJson {
  id: number;
  type: string;
  user: User;
  /** For a label, "1" if it was put on. */
  body: string;
  created_at: string;
  label: { name: string } | null;
}

export class Gitea extends Forge {
  /** Only an admin may ask for someone's rights. Those who can be assigned are those who may write. */
  async mayWrite(login: string): Promise<boolean> {
    return (await this.api.get<User[]>(`${this.at}/assignees`)).some((user) => sameName(loginIn(user), login));
  }

  async openPullRequestFrom(branch: string, baseBranch: string): Promise<PullRequest | undefined> {
    const path = `${this.at}/pulls/${encodeURIComponent(baseBranch)}/${branchInPath(branch)}`;
    const first = await this.api.get<PullRequestJson>(path).catch(ifStatus(404));
    // That finds one, which may be an earlier, closed one.
    const found = first?.state === 'closed' ? await this.all<PullRequestJson>(`${this.at}/pulls?state=open`) : [first];
    return found
      .flatMap((json) => (json ? this.asPullRequest(json) : []))
      .find((pull) => pull.branch === branch && !pull.isFromFork);
  }

  async open({ title, body, branch: head, baseBranch: base, isDraft }: Proposal): Promise<PullRequest> {
    const proposal = { title: `${isDraft ? DRAFT : ''}${title}`, body, head, base };
    const opened = await this.api.send<PullRequestJson>('POST', `${this.at}/pulls`, proposal).catch(ifStatus(404));
    if (opened) return this.asPullRequest(opened);
    const { has_pull_requests } = await this.api.get<{ has_pull_requests: boolean }>(this.at);
    if (!has_pull_requests) throw new ForgeError('a pull request', 404, 'the repository has them turned off');
    throw new UnavailableError('the forge has not yet seen the branch');
  }

  async retitle({ number, isDraft }: PullRequest, title: string, body: string): Promise<void> {
    await this.api.send('PATCH', `${this.at}/pulls/${number}`, { title: `${isDraft ? DRAFT : ''}${title}`, body });
  }

  async markReady({ number, title }: PullRequest): Promise<void> {
    await this.api.send('PATCH', `${this.at}/pulls/${number}`, { title });
  }

  async changedPullRequests(sinceMs: number): Promise<PullRequest[]> {
    const path = `${this.at}/pulls?state=all&sort=recentupdate`;
    return (await this.changedIn<PullRequestJson>(path, sinceMs)).map((json) => this.asPullRequest(json));
  }

  async changedIssues(label: string, sinceMs: number): Promise<Issue[]> {
    const since = new Date(Math.max(sinceMs + this.api.session.aheadMs, 1000)).toISOString();
    const path = `${this.at}/issues?state=open&type=issues&labels=${encodeURIComponent(label)}&since=${since}`;
    return (await this.all<IssueJson>(path)).map((json) => this.asIssue(json));
  }

  async merge({ number }: PullRequest, { commit, title, message }: ForgeMerge, method: MergeMethod): Promise<void> {
    const merge = {
      Do: method,
      head_commit_id: commit,
      MergeTitleField: title,
      MergeMessageField: message,
    };
    await this.api.send('POST', `${this.at}/pulls/${number}/merge`, merge).catch((error: unknown) => {
      const isEarly = error instanceof ForgeError && /try again later/i.test(error.said);
      throw isEarly ? new UnavailableError('the forge is still looking for conflicts') : error;
    });
  }

  async reviews(number: number): Promise<ForgeReview[]> {
    const reviews = await this.all<ReviewJson & { updated_at: string }>(`${this.at}/pulls/${number}/reviews`);
    // `submitted_at` is when its first line comment was drafted.
    return reviews.flatMap((json) => this.asReviews({ ...json, submitted_at: json.updated_at }));
  }

  async lineComments(number: number, reviewId: number): Promise<LineComment[]> {
    type Json = { path: string; position: number; original_position: number; body: string };
    const comments = await this.api.get<Json[]>(`${this.at}/pulls/${number}/reviews/${reviewId}/comments`);
    return comments.map(({ path, position, original_position, body }) => ({
      file: path,
      line: position || original_position || null,
      body,
    }));
  }

  async placeable<T extends LineComment>(_number: number, comments: T[]): Promise<T[]> {
    return comments;
  }

  async addLineComments(number: number, commit: string, body: string, comments: LineComment[]): Promise<void> {
    await this.api.send('POST', `${this.at}/pulls/${number}/reviews`, {
      commit_id: commit,
      event: 'COMMENT',
      body,
      comments: comments.map(({ file, line, body }) => ({ path: file, new_position: line, body })),
    });
  }

  /** Gitea Actions reports a cancelled job as a failure, and only its words tell them apart. */
  async checks(commit: string): Promise<Check[]> {
    return (await this.statusChecks(commit)).map((check) =>
      check.state === 'failed' && /^Has been cancell?ed$/.test(check.description)
        ? { ...check, state: 'stopped' }
        : check,
    );
  }

  async requiredChecks(branch: string): Promise<string[]> {
    type Json = { enable_status_check: boolean; status_check_contexts: string[] | null };
    const rule = await this.api.get<Json>(`${this.at}/branches/${branchInPath(branch)}`);
    return (rule.enable_status_check ? (rule.status_check_contexts ?? []) : []).filter((name) => name !== STATUS_NAME);
  }

  /** A status of Gitea Actions links to its job's page. Only the API's list of jobs has the id for that. */
  override async logOf(check: Check, commit: string, bytes: number): Promise<string> {
    const page = /\/actions\/runs\/\d+\/jobs\/\d+$/.exec(check.url)?.[0];
    if (!page) return '';
    type Runs = { workflow_runs: { id: number }[] };
    for (const run of (await this.api.get<Runs>(`${this.at}/actions/runs?head_sha=${commit}`)).workflow_runs) {
      type Jobs = { jobs: { id: number; html_url: string }[] };
      const { jobs } = await this.api.get<Jobs>(`${this.at}/actions/runs/${run.id}/jobs?limit=50`);
      const job = jobs.find(({ html_url }) => html_url.endsWith(page));
      if (job) return await super.logOf({ ...check, jobId: job.id }, commit, bytes);
    }
    return '';
  }

  async labelling(issue: Issue, label: string): Promise<Labelling | undefined> {
    const events = await this.all<EventJson>(`${this.at}/issues/${issue.number}/timeline`);
    const put = events.findLast(
      (each) => each.type === 'label' && each.body && sameName(each.label?.name ?? '', label),
    );
    if (!put) return undefined;
    const since = events.slice(events.indexOf(put));
    const isEditedSince = since.some(({ type }) => type === 'change_title') || (await this.isEdited(issue, since));
    return { id: put.id, by: loginIn(put.user), isEditedSince };
  }

  /** Whether the body was edited after the first of these events. */
  private async isEdited({ number, author, updatedAt }: Issue, events: EventJson[]): Promise<boolean> {
    const times = events.map(({ created_at }) => Date.parse(created_at));
    const [labelledMs = 0, lastMs] = [times[0], Math.max(...times)];
    // The API has no edits. The page's own list does, but opens only for a public repository.
    const { url, repo } = this.location;
    const history = await this.api
      .get<{ results: { name: string }[] | null }>(`${url}/${repo}/issues/${number}/content-history/list?comment_id=0`)
      .catch((error: unknown) => (error instanceof UnavailableError ? undefined : ifStatus(401, 403, 404)(error)));
    if (history) {
      const edits = (history.results ?? [])
        .slice(0, -1)
        .map(({ name }) => /<relative-time [^>]*datetime="([^"]+)"/.exec(name)?.[1]);
      return edits.some((time) => !(Date.parse(time ?? '') < labelledMs));
    }
    // An edit shows as a change that no event explains. A later event would hide it, which matters if a reader made it.
    return Date.parse(updatedAt) > lastMs || (lastMs > labelledMs && !(await this.mayWrite(author)));
  }

  protected override asPullRequest(json: PullRequestJson): PullRequest {
    return super.asPullRequest({ ...json, title: json.title.replace(/^(WIP:|\[WIP\]) */i, '') });
  }

  protected commentsJson(number: number): Promise<CommentJson[]> {
    return this.api.get(`${this.at}/issues/${number}/comments`);
  }

  /** Until one is empty: not every list says whether there is more, and a server may cap `limit` silently. */
  protected async *pages<T>(path: string): AsyncIterable<T[]> {
    for (let page = 1; ; page++) {
      const items = await this.api.get<T[] | null>(withQuery(path, `limit=50&page=${page}`));
      if (!items?.length) return;
      yield items;
    }
  }
}
