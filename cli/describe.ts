import colors from 'picocolors';
import type { Receipt, TaskState } from '../contract/index.js';
import { accountOf, accountText, describeDuration } from '../text/index.js';

/** Only the title and the headings start at the margin. */
export function describeTask(state: TaskState): string {
  return accountText(accountOf(state)).replace(/^\S.*/gm, colors.bold);
}

export function describeAge(time: string): string {
  return describeDuration(Math.max(Date.now() - Date.parse(time), 0));
}

export function describeReceipt(receipt: Receipt): string {
  switch (receipt.status) {
    case 'accepted':
      return 'Accepted.';
    case 'refused':
      return `Refused: ${receipt.reason}`;
    case 'pending':
      return 'Delivered, but not yet judged: no worker has answered. One will judge it when it runs; see the verdict with: lastword events';
  }
}
