import type { RecordedRecipe } from './recipe.js';
import type { ChangeSize } from './state.js';

export interface Revision {
  commit: string;
  tree: string;
}

/** A commit, with what the rules need to know of how it differs from the base. */
export interface Snapshot extends Revision {
  change: ChangeSize;
  files: string[];
  protectedPaths: string[];
  /** Tests of the base that it deletes, or whose lines it removes or changes. */
  touchedTests: string[];
  /** Its edits to what the checks run. */
  touchedChecks: string[];
  /** The stages whose `paths` it does not touch. */
  skippedStages: string[];
  /** The files in which a merge's conflict markers are left. */
  markers: string[];
}

/** The three sides of a merge of the base branch, from which its conflicts can be made again. */
export interface MergeSides {
  /** The base before the merge. */
  from: string;
  ours: string;
  theirs: string;
}

/** Another task's approved work. */
export interface Foundation {
  taskId: string;
  base: Revision;
  commit: string;
}

/** Where a task stands in git. It holds ids and no files, so any worker can take any step. */
export interface Position {
  taskId: string;
  baseBranch: string | null;
  /** Its base branch is the forge's, and its work goes there in a pull request. */
  onForge: boolean;
  base: Revision;
  /** The last commit that the workflow recorded: the only one that may move the branch. */
  head: Snapshot;
  /** `head` stays off the branch until a person approves it. */
  withheld: boolean;
  /** Where the branch was at the last hold. If it is behind that, a person has moved it back. */
  seenTip: string | null;
  /** The recorded commits that differ from the base. */
  commits: string[];
  /** Those of them that it started from, or had before it was reopened. If they are merged, its request is not done. */
  inherited: string[];
  /** What `base` is, until that has reached the base branch. */
  foundation: Foundation | null;
  lastMerge: (MergeSides & { commit: string; paths: string[] }) | null;
  /** Whether the base branch is tried for conflicts. */
  update: boolean;
  stagePaths: { stage: string; paths: string[] }[];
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

/** How a commit stands against the base branch. */
export interface BaseStatus {
  commit: string;
  /** Null if the base branch has not moved. */
  tip: string | null;
  conflicts: string[];
}

/** Every step ends with a look at the base branch. It is missing if that failed. */
export interface WithBaseStatus {
  baseStatus?: BaseStatus;
}

/** Why a step did not begin: the repository is not as the task left it. */
export type BranchChange =
  | { kind: 'merged'; commit: string }
  /** Only inherited work has reached the base branch. It is the base from here on. */
  | ({ kind: 'overtaken' } & PersonsWork)
  | ({ kind: 'moved' } & PersonsWork)
  | ({ kind: 'diverged'; detail: string } & PersonsWork)
  | Stuck;

/** An agent did not run, since a conflict has come or gone. */
export interface BaseChange {
  kind: 'base';
  baseStatus: BaseStatus;
  /** The conflicts are the forge's alone, which merges from another commit. Only a merge into the branch ends them. */
  mustMerge?: boolean;
}

export type BranchStatus = { kind: 'current'; tip: string | null } | BranchChange;
