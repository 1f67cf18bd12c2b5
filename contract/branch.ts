import type { RecordedRecipe } from './recipe.js';
import type { ChangeSize } from './state.js';

export interface Revision {
  commit: string;
  tree: string;
}

/** A commit, with what the rules need to know of how it differs from the base. */
export interface Snapshot extends Revision {
  change: ChangeSize;
  protectedPaths: string[];
  /** Tests of the base that it deletes, or whose lines it removes or changes. */
  touchedTests: string[];
  /** Its edits to what the checks run. */
  touchedChecks: string[];
}

/** Where a task stands in git. It holds ids and no files, so any worker can take any step. */
export interface Position {
  taskId: string;
  baseBranch: string | null;
  base: Revision;
  /** The last commit that the workflow recorded: the only one that may move the branch. */
  head: Snapshot;
  /** `head` stays off the branch until a person approves it. */
  withheld: boolean;
  /** Where the branch was at the last hold. If it is behind that, a person has moved it back. */
  seenTip: string | null;
  /** The recorded commits that differ from the base. */
  commits: string[];
  protect: string[];
  /** The last commit that a person approved although it changes protected paths. Later ones may keep those changes. */
  approvedCommit?: string;
  /** Null until a worker has read the configuration for this task. */
  recipe: RecordedRecipe | null;
}

/** The engine cannot go on until a person mends something. */
export interface Stuck {
  kind: 'stuck';
  detail: string;
}

/** What a person has left on the branch. If they merged the base branch in, the base has moved. */
export interface PersonsWork {
  head: Snapshot;
  base: Revision;
}

/** Why a step did not begin: the repository is not as the task left it. */
export type BranchChange =
  | { kind: 'merged'; commit: string }
  | ({ kind: 'moved' } & PersonsWork)
  | ({ kind: 'diverged'; detail: string } & PersonsWork)
  | Stuck;

export type BranchStatus = { kind: 'current'; tip: string | null } | BranchChange;
