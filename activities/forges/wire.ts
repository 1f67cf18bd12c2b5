// The fields of the two APIs that are read. Most are the same in both.

export type User = { login: string } | null;

export interface RepositoryJson {
  default_branch: string;
  permissions?: { push: boolean };
  allow_squash_merge?: boolean;
  /** GitHub's spelling, then Gitea's. */
  allow_merge_commit?: boolean;
  allow_merge_commits?: boolean;
}

export interface PullRequestJson {
  number: number;
  html_url: string;
  node_id?: string;
  state: string;
  draft?: boolean;
  title: string;
  body: string | null;
  head: { ref: string; sha: string; repo: { id: number } | null };
  base: { ref: string; repo: { id: number } };
  updated_at: string;
  closed_at: string | null;
  merged_at: string | null;
  merged_by?: User;
  merge_commit_sha: string | null;
  mergeable_state?: string;
}

export interface CommentJson {
  id: number;
  user: User;
  body: string | null;
}

export interface ReviewJson extends CommentJson {
  state: string;
  dismissed?: boolean;
  commit_id: string | null;
  submitted_at: string;
}

export interface StatusJson {
  id: number;
  context: string;
  /** GitHub's name, then Gitea's. */
  state?: string;
  status?: string;
  description: string | null;
  target_url: string | null;
}

export interface IssueJson {
  number: number;
  state: string;
  title: string;
  body: string | null;
  user: User;
  labels: { name: string }[];
  pull_request?: object | null;
  updated_at: string;
}
