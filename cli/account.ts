import colors from 'picocolors';
import { accountOf, accountText, type TaskState } from '../client/index.js';

/** Only the title and the headings start at the margin. */
export function describeTask(state: TaskState): string {
  return accountText(accountOf(state)).replace(/^\S.*/gm, colors.bold);
}
