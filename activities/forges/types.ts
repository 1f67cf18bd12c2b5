// A forge's things, in one shape. Times are on this machine's clock, and up to a second early.

export interface ForgeRepository {
  defaultBranch: string;
  canWrite: boolean;
}

export interface PullRequest {
  number: number;
  url: string;
  /** GitHub's name for it in GraphQL. */
  nodeId: string;
  state: 'open' | 'closed' | 'merged';
  isDraft: boolean;
  title: string;
  body: string;
  branch: string;
  baseBranch: string;
  head: string;
  isFromFork: boolean;
  closedAtMs: number;
  /** These two are missing from a list. */
  mergedBy: string | null;
  /** Null while the forge works that out. */
  isBlocked: boolean | null;
  mergeCommit: string | null;
}

export interface Proposal {
  title: string;
  body: string;
  branch: string;
  baseBranch: string;
  isDraft: boolean;
}

export interface ForgeMerge {
  /** The forge refuses if the pull request has moved on from it. */
  commit: string;
  title: string;
  message: string;
}

export type MergeMethod = 'squash' | 'merge' | 'rebase';

export interface ForgeComment {
  id: number;
  author: string;
  body: string;
}

export interface ForgeReview extends ForgeComment {
  verdict: 'approve' | 'requestChanges' | 'comment';
  isDismissed: boolean;
  /** The commit that it was given on, or null if that cannot be known. */
  commit: string | null;
  atMs: number;
}

export interface LineComment {
  file: string;
  line: number | null;
  body: string;
}

export interface Check {
  name: string;
  /** `stopped`: it was cancelled, or waits for a person, which says nothing of the commit. */
  state: 'pending' | 'passed' | 'failed' | 'skipped' | 'stopped';
  description: string;
  url: string;
  /** The job whose log the forge has. */
  jobId?: number;
}

export interface CommitStatus {
  state: 'pending' | 'success' | 'failure';
  description: string;
  url: string;
}

export interface Issue {
  number: number;
  title: string;
  body: string;
  author: string;
  labels: string[];
  isOpen: boolean;
  isPullRequest: boolean;
  /** On the forge's clock, to compare with its other times. */
  updatedAt: string;
}

/** The last time that a label was put on an issue. */
export interface Labelling {
  id: number;
  by: string;
  /** The issue's text may no longer be what that person read. */
  isEditedSince: boolean;
}
