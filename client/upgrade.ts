import { resolvePolicy, type TaskState } from '../contract/index.js';

/** A state that any release wrote, with the fields that have been added since. */
export function upgradeState<State extends TaskState>(state: State): State {
  const added = {
    onBranch: true,
    touchedChecks: [],
    leftOut: [],
    ignoredFiles: [],
    sandboxesOff: [],
    now: null,
    title: null,
    description: null,
    after: null,
    issue: null,
    pullRequest: null,
    files: [],
    moved: { branch: null, base: null, conflicts: [] },
    mergeCommit: null,
    history: [],
  } satisfies Partial<TaskState>;
  return { ...added, ...state, policy: resolvePolicy(state.policy) };
}
