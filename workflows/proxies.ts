import { ActivityCancellationType, type ActivityOptions, proxyActivities, workflowInfo } from '@temporalio/workflow';
import { type QuickActivities, quickQueueOf, type SlowActivities } from '../contract/index.js';

// Activities return an agent's failure as a result, and the rules decide what follows. So Temporal's retries are
// only for a worker that died or was stopped, and those never use up an agent's attempts.
const SURVIVE_WORKERS: ActivityOptions = {
  // The configuration's timeouts are the ones that count.
  startToCloseTimeout: '400 days',
  heartbeatTimeout: '20s',
  // Bounded, since a step that kills every worker would otherwise spend agent runs for ever.
  retry: { initialInterval: '500ms', maximumInterval: '2s', maximumAttempts: 25 },
};

export function slow(summary: string): SlowActivities {
  const cancellationType = ActivityCancellationType.WAIT_CANCELLATION_COMPLETED;
  return proxyActivities<SlowActivities>({ ...SURVIVE_WORKERS, summary, cancellationType });
}

/** `mustEnd`: what came of it matters even if it is cancelled. */
export function quick(summary: string, { forever = false, mustEnd = false } = {}): QuickActivities {
  return proxyActivities<QuickActivities>({
    ...SURVIVE_WORKERS,
    ...(forever && { retry: { maximumInterval: '1m' } }),
    summary,
    taskQueue: quickQueueOf(workflowInfo().taskQueue),
    cancellationType: ActivityCancellationType[mustEnd ? 'WAIT_CANCELLATION_COMPLETED' : 'TRY_CANCEL'],
  });
}
