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

/**
 * A free slot goes to the work that is nearest its end, or no task of a batch would land until all had been checked.
 * None starves, since only a worker's run makes more for the others to do. Temporal's default is 3.
 */
const PRIORITY_KEYS = { reviewer: 1, checks: 2, worker: 3, architect: 3 };

export function slow(summary: string, who: keyof typeof PRIORITY_KEYS): SlowActivities {
  const cancellationType = ActivityCancellationType.WAIT_CANCELLATION_COMPLETED;
  const priority = { priorityKey: PRIORITY_KEYS[who] };
  return proxyActivities<SlowActivities>({ ...SURVIVE_WORKERS, summary, cancellationType, priority });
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
