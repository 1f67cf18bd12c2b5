import type { BranchStatus, Position, Synced } from '../contract/index.js';
import { removeFolder } from '../host/files.js';
import { openStore } from '../host/git/store.js';
import type { Job } from '../project/settings.js';
import { checkoutsDir } from '../project/state-directory.js';
import { orStuck } from './attend.js';
import { readConfiguration } from './read-configuration.js';
import { releaseCommits } from './workspace/branch/kept-commits.js';
import { updateBranch } from './workspace/branch/update.js';

export async function finish(job: Job, position: Position, publish: boolean): Promise<Synced> {
  const leaveBranch = async (): Promise<BranchStatus> => {
    if (!publish || !position.head.commit) return { kind: 'current', tip: null };
    const store = await openStore(job.settings, job);
    const branch = await updateBranch(store, position);
    if (branch.kind === 'current' && branch.tip) await releaseCommits(store, position.taskId, branch.tip);
    return branch;
  };
  const [branch] = await Promise.all([
    orStuck(job, leaveBranch),
    // What cannot be removed now is left to the janitor.
    removeFolder(checkoutsDir(job.settings.stateDir, position.taskId)).catch(() => {}),
  ]);
  return { branch, configured: await readConfiguration(job) };
}
