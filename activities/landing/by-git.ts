import type { Landing, LandingResult } from '../../contract/index.js';
import { RemoteError } from '../../host/git/errors.js';
import { fastForward } from '../../host/git/fast-forward.js';
import { openStore } from '../../host/git/store.js';
import type { Job } from '../../project/settings.js';
import { landingRef } from '../workspace/branch/landed.js';
import { uploadLfsObjects } from '../workspace/branch/lfs.js';
import { landBy } from './attempt.js';

/** With no forge, the base branch is moved by compare-and-swap. */
export async function landByGit(job: Job, landing: Landing): Promise<LandingResult> {
  const { taskId, baseBranch } = landing.position;
  const store = await openStore(job.settings, job);
  return await landBy(job, store, landing, async ({ tip, commit, report }) => {
    const ref = landingRef(taskId, commit);
    await uploadLfsObjects(store, tip, commit);
    await store.moveRef(ref, commit);
    try {
      await fastForward(store, baseBranch as string, tip, commit);
    } catch (error) {
      // A push that was cut off may have arrived, and then the ref is how the next try finds out.
      if (!(error instanceof RemoteError || job.signal.aborted)) await store.moveRef(ref, null);
      throw error;
    }
    return { kind: 'landed', commit, report };
  });
}
