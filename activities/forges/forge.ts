import type { ForgeLocation } from '../../project/forge/settings.js';
import { type Api, ForgeError } from './api.js';
import type {
  Check,
  CommitStatus,
  ForgeComment,
  ForgeMerge,
  ForgeRepository,
  ForgeReview,
  Issue,
  Labelling,
  LineComment,
  MergeMethod,
  Proposal,
  PullRequest,
} from './types.js';
import type { CommentJson, IssueJson, PullRequestJson, RepositoryJson, ReviewJson, StatusJson, User } from './wire.js';

export const STATUS_NAME = 'lastword';

/** Gitea takes any word for a state. One that is not here has not passed. */
const STATUS_STATES = new Map<string | undefined, Check['state']>([
  ['success', 'passed'],
  ['failure', 'failed'],
  ['error', 'failed'],
  ['skipped', 'skipped'],
  ['warning', 'skipped'],
]);

const VERDICTS = new Map<string, ForgeReview['verdict']>([
  ['APPROVED', 'approve'],
  ['CHANGES_REQUESTED', 'requestChanges'],
  ['REQUEST_CHANGES', 'requestChanges'],
  // GitHub no longer says which it was.
  ['DISMISSED', 'approve'],
  ['COMMENTED', 'comment'],
  ['COMMENT', 'comment'],
]);

export const loginIn = (user: User | undefined): string => user?.login ?? '';
export const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();
export const branchInPath = (branch: string): string => branch.split('/').map(encodeURIComponent).join('/');

/** All that lastword asks of a forge. What GitHub and Gitea do alike is here, and the rest is abstract. */
export abstract class Forge {
  /** The repository's path in the API. */
  protected readonly at: string;

  constructor(
    protected readonly api: Api,
    readonly location: ForgeLocation,
  ) {
    this.at = `/repos/${location.repo}`;
  }

  abstract mayWrite(login: string): Promise<boolean>;
  abstract openPullRequestFrom(branch: string, baseBranch: string): Promise<PullRequest | undefined>;
  abstract open(proposal: Proposal): Promise<PullRequest>;
  abstract retitle(pull: PullRequest, title: string, body: string): Promise<void>;
  abstract markReady(pull: PullRequest): Promise<void>;
  abstract changedPullRequests(sinceMs: number): Promise<PullRequest[]>;
  abstract merge(pull: PullRequest, merge: ForgeMerge, method: MergeMethod): Promise<void>;
  /** Oldest first, as are the comments. */
  abstract reviews(number: number): Promise<ForgeReview[]>;
  abstract lineComments(number: number, reviewId: number): Promise<LineComment[]>;
  /** Those of the comments that the forge would take. */
  abstract placeable<T extends LineComment>(number: number, comments: T[]): Promise<T[]>;
  abstract addLineComments(number: number, commit: string, body: string, comments: LineComment[]): Promise<void>;
  /** All but lastword's own status. */
  abstract checks(commit: string): Promise<Check[]>;
  /** What branch protection asks for. On Gitea these are globs. */
  abstract requiredChecks(branch: string): Promise<string[]>;
  abstract changedIssues(label: string, sinceMs: number): Promise<Issue[]>;
  abstract labelling(issue: Issue, label: string): Promise<Labelling | undefined>;
  /** The pages of a list, each fetched when it is wanted. */
  protected abstract pages<T>(path: string): AsyncIterable<T[]>;
  protected abstract commentsJson(number: number): Promise<CommentJson[]>;

  async me(): Promise<string> {
    this.api.session.login ??= loginIn(await this.api.get<User>('/user'));
    return this.api.session.login;
  }

  async repository(): Promise<ForgeRepository> {
    const { default_branch, permissions } = await this.api.get<RepositoryJson>(this.at);
    return { defaultBranch: default_branch, canWrite: !!permissions?.push };
  }

  /** A token can have fewer rights than its account. Each call here is empty, so a forge that allows it still refuses it. */
  async lackingRights(): Promise<string[]> {
    const calls = { 'pull requests': 'pulls', issues: 'issues', statuses: `statuses/${'0'.repeat(40)}` };
    const lacking: string[] = [];
    for (const [what, path] of Object.entries(calls)) {
      await this.api.send('POST', `${this.at}/${path}`, {}).catch((error: unknown) => {
        if (error instanceof ForgeError && error.status === 403) lacking.push(what);
      });
    }
    return lacking;
  }

  async pullRequest(number: number): Promise<PullRequest> {
    return this.asPullRequest(await this.api.get(`${this.at}/pulls/${number}`));
  }

  async reopen({ number }: PullRequest): Promise<void> {
    await this.api.send('PATCH', `${this.at}/pulls/${number}`, { state: 'open' });
  }

  /** The token's own, on an issue or a pull request. Anyone could copy their marks into a comment. */
  async ownComments(number: number): Promise<ForgeComment[]> {
    const [me, all] = await Promise.all([this.me(), this.commentsJson(number)]);
    return all.map(asComment).filter(({ author }) => author === me);
  }

  async addComment(number: number, body: string): Promise<void> {
    await this.api.send('POST', `${this.at}/issues/${number}/comments`, { body });
  }

  async editComment(id: number, body: string): Promise<void> {
    await this.api.send('PATCH', `${this.at}/issues/comments/${id}`, { body });
  }

  async removeComment(id: number): Promise<void> {
    await this.api.send('DELETE', `${this.at}/issues/comments/${id}`);
  }

  /** Statuses are only ever added, so one that is there already is not sent again. */
  async setStatus(commit: string, { state, description, url }: CommitStatus): Promise<void> {
    const own = (await this.latestStatuses(commit)).find(({ context }) => context === STATUS_NAME);
    if ((own?.state ?? own?.status) === state && own?.description === description) return;
    const status = { context: STATUS_NAME, state, description, target_url: url };
    await this.api.send('POST', `${this.at}/statuses/${commit}`, status);
  }

  async logOf({ jobId }: Check, _commit: string, bytes: number): Promise<string> {
    return jobId ? await this.api.tail(`${this.at}/actions/jobs/${jobId}/logs`, bytes) : '';
  }

  async issue(number: number): Promise<Issue> {
    return this.asIssue(await this.api.get(`${this.at}/issues/${number}`));
  }

  /** One commit where the repository allows that. */
  async mergeMethod(): Promise<MergeMethod> {
    const allowed = await this.api.get<RepositoryJson>(this.at);
    if (allowed.allow_squash_merge !== false) return 'squash';
    return (allowed.allow_merge_commit ?? allowed.allow_merge_commits) ? 'merge' : 'rebase';
  }

  /** From the whole list. Gitea's combined status covers one page, and GitHub's is pending when there are none. */
  private async latestStatuses(commit: string): Promise<StatusJson[]> {
    const all = await this.all<StatusJson>(`${this.at}/commits/${commit}/statuses`);
    return [...new Map(all.sort((a, b) => a.id - b.id).map((status) => [status.context, status])).values()];
  }

  protected async statusChecks(commit: string): Promise<Check[]> {
    return (await this.latestStatuses(commit))
      .filter(({ context }) => context !== STATUS_NAME)
      .map(({ context, state, status, description, target_url }) => ({
        name: context,
        state: STATUS_STATES.get(state ?? status) ?? 'pending',
        description: description ?? '',
        url: target_url ?? '',
      }));
  }

  protected async all<T>(path: string): Promise<T[]> {
    const items: T[] = [];
    for await (const page of this.pages<T>(path)) items.push(...page);
    return items;
  }

  /** The start of a list that has the latest change first. */
  protected async changedIn<T extends { updated_at: string }>(path: string, sinceMs: number): Promise<T[]> {
    const items: T[] = [];
    for await (const page of this.pages<T>(path)) {
      const changed = page.filter(({ updated_at }) => this.api.localMs(updated_at) >= sinceMs);
      items.push(...changed);
      if (changed.length < page.length) break;
    }
    return items;
  }

  protected asPullRequest(json: PullRequestJson): PullRequest {
    const { head, base, merged_at, closed_at, mergeable_state: mergeable } = json;
    return {
      number: json.number,
      url: json.html_url,
      nodeId: json.node_id ?? '',
      state: merged_at ? 'merged' : json.state === 'open' ? 'open' : 'closed',
      isDraft: !!json.draft,
      title: json.title,
      body: json.body ?? '',
      branch: head.ref,
      baseBranch: base.ref,
      head: head.sha,
      isFromFork: head.repo?.id !== base.repo.id,
      closedAtMs: closed_at ? this.api.localMs(closed_at) : 0,
      mergedBy: json.merged_by?.login ?? null,
      isBlocked: mergeable === 'unknown' ? null : mergeable === 'blocked' || mergeable === 'behind',
      // Until then, GitHub's is a trial.
      mergeCommit: merged_at ? json.merge_commit_sha : null,
    };
  }

  /** None for one that is not yet sent, or only asked for. */
  protected asReviews(json: ReviewJson): ForgeReview[] {
    const verdict = VERDICTS.get(json.state);
    const isDismissed = !!json.dismissed || json.state === 'DISMISSED';
    const atMs = this.api.localMs(json.submitted_at);
    return verdict ? [{ ...asComment(json), verdict, isDismissed, commit: json.commit_id || null, atMs }] : [];
  }

  protected asIssue(json: IssueJson): Issue {
    return {
      number: json.number,
      isOpen: json.state === 'open',
      title: json.title,
      body: json.body ?? '',
      author: loginIn(json.user),
      labels: json.labels.map(({ name }) => name),
      isPullRequest: !!json.pull_request,
      updatedAt: json.updated_at,
    };
  }
}

function asComment({ id, user, body }: CommentJson): ForgeComment {
  return { id, author: loginIn(user), body: body ?? '' };
}

export function withQuery(path: string, query: string): string {
  return `${path}${path.includes('?') ? '&' : '?'}${query}`;
}
