import { join } from 'node:path';
import type { BranchFate, BranchStatus, Position, Synced } from '../contract/index.js';
import { removeFolder } from '../host/files.js';
import { openStore } from '../host/git/store.js';
import { readNotes } from '../project/checkout-notes.js';
import type { Job } from '../project/settings.js';
import { checkoutsDir } from '../project/state-directory.js';
import { orStuck } from './job.js';
import { readConfiguration } from './read-configuration.js';
import { releaseCommits } from './workspace/branch/kept-commits.js';
import { removeBranch } from './workspace/branch/landed.js';
import { updateBranch } from './workspace/branch/update.js';
import { Checkout } from './workspace/checkout/checkout.js';
import { keepUnsaved } from './workspace/commit/stage.js';

/** Whatever kept it from being committed may hang git again, and a task that was closed must end. */
const SAVING_MS = 3000;

export async function finish(job: Job, position: Position, fate: BranchFate): Promise<Synced> {
  const leaveBranch = async (): Promise<BranchStatus> => {
    if (fate === 'leave' || !position.head.commit) return { kind: 'current', tip: null };
    const store = await openStore(job.settings, job);
    if (fate === 'remove') return await removeBranch(store, position);
    const branch = await updateBranch(store, position);
    if (branch.kind === 'current' && branch.tip) await releaseCommits(store, position.taskId, branch.tip);
    return branch;
  };
  const [branch] = await Promise.all([
    orStuck(job, leaveBranch),
    // What cannot be removed now is left to the janitor.
    removeCheckouts(job, position).catch(() => {}),
  ]);
  return { branch, configured: await readConfiguration(job) };
}

/** Work that never became a commit is first saved beside the logs. */
async function removeCheckouts(job: Job, position: Position): Promise<void> {
  const { stateDir } = job.settings;
  const dir = checkoutsDir(stateDir, position.taskId);
  if ((await readNotes(join(dir, 'work-1'))).unsaved) {
    const store = await openStore(job.settings, { ...job, signal: AbortSignal.timeout(SAVING_MS) });
    const checkout = await Checkout.acquire(store, stateDir, position, 'work');
    await keepUnsaved(job, checkout).finally(() => checkout.release());
  }
  await removeFolder(dir);
}
