import type { Position, Synced } from '../contract/index.js';
import { openStore } from '../host/git/store.js';
import type { Job } from '../project/settings.js';
import { orStuck } from './attend.js';
import { readConfiguration } from './read-configuration.js';
import { updateBranch } from './workspace/branch/update.js';

export async function syncBranch(job: Job, position: Position): Promise<Synced> {
  const branch = await orStuck(job, async () => updateBranch(await openStore(job.settings, job), position));
  return { branch, configured: await readConfiguration(job) };
}
