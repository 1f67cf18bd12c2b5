import type { CheckResult, Place, SlowActivities, Stuck } from '../contract/index.js';
import { openStore, type Store } from '../host/git/store.js';
import { RunLog } from '../project/run-log.js';
import type { Job } from '../project/settings.js';
import { lookAtBase } from './workspace/branch/base.js';
import { updateBranch } from './workspace/branch/update.js';
import { Checkout } from './workspace/checkout/checkout.js';
import { SetupError } from './workspace/checkout/copy.js';
import { checkCommit } from './workspace/checks/check-commit.js';
import { keepUnsaved } from './workspace/commit/stage.js';

export async function runChecks(job: Job, place: Place): ReturnType<SlowActivities['runChecks']> {
  const store = await openStore(job.settings, job);
  const branch = await updateBranch(store, place.position);
  if (branch.kind !== 'current') return branch;
  const result = await checkInCheckout(job, store, place, `round-${place.round}_checks`);
  return result.kind === 'checked' ? { ...result, ...(await lookAtBase(job, place.position)) } : result;
}

export async function checkInCheckout(
  job: Job,
  store: Store,
  place: Place,
  logName: string,
): Promise<CheckResult | Stuck> {
  const checkout = await Checkout.acquire(store, job.settings.stateDir, place.position, 'work');
  const log = new RunLog(job, place.position.taskId, 'checks', logName);
  try {
    await keepUnsaved(job, checkout);
    return await checkCommit({ job, place, checkout, log });
  } catch (error) {
    if (error instanceof SetupError) return { kind: 'setup_failed', detail: error.message };
    throw error;
  } finally {
    await log.close();
    await checkout.release();
  }
}
