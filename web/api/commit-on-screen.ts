import type { TaskState } from '../../contract/index.js';

/** The commit whose diff is shown, and which a decision names. A person may have added to the branch. */
export function commitOnScreen({ moved, hold, commit }: TaskState): string | null {
  return (hold && moved.branch) || commit;
}
