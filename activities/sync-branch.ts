import type { Position, Synced } from '../contract/index.js';
import { openStore } from '../host/git/store.js';
import type { Job } from '../project/settings.js';
import { orStuck } from './job.js';
import { readConfiguration } from './read-configuration.js';
import { baseStatusOf } from './workspace/branch/base.js';
import { updateBranch } from './workspace/branch/update.js';

export async function syncBranch(job: Job, position: Position): Promise<Synced> {
  const found = await orStuck(job, async () => {
    const store = await openStore(job.settings, job);
    const branch = await updateBranch(store, position);
    return { branch, baseStatus: await baseStatusOf(store, position) };
  });
  return { ...('branch' in found ? found : { branch: found }), configured: await readConfiguration(job) };
}
