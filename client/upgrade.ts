import type { TaskState } from '../contract/index.js';

/** A state that any release wrote, with the fields that have been added since. */
export function upgradeState<State extends TaskState>(state: State): State {
  const added = {
    onBranch: true,
    touchedChecks: [],
    leftOut: [],
    ignoredFiles: [],
    sandboxesOff: [],
  } satisfies Partial<TaskState>;
  return { ...added, ...state };
}
