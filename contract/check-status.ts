// It imports nothing, since the page loads it.

export const CHECK_STATUSES = ['none', 'not_run', 'passed', 'failed'] as const;
export type CheckStatus = (typeof CHECK_STATUSES)[number];

/** Whether there are checks that have not passed the commit. */
export function isUnpassed(status: CheckStatus): status is 'not_run' | 'failed' {
  return status === 'not_run' || status === 'failed';
}
