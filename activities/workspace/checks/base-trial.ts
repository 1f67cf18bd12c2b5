import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessMissing, writeAtomically } from '../../../host/files.js';
import { parseJson } from '../../../host/json.js';
import { withLock } from '../../../host/lock.js';
import { recipeId } from '../../../project/recipes.js';
import { basesDir } from '../../../project/state-directory.js';
import { Checkout } from '../checkout/checkout.js';
import type { Workspace } from '../checkout/provision.js';
import type { Trial } from './trial.js';
import { tryCommit } from './trial.js';

/** The machine may be mended, or break, so no trial speaks for it for long. */
const TRUSTED_MS = 30 * 60 * 1000;

interface StoredTrial extends Trial {
  endedAtMs: number;
}

/**
 * How the task's recipe fares on its base. All the tasks on this host that start from it share one trial, in a checkout
 * of its own. One that ended before `sinceMs` is used only if it `stillFits` what has just been seen.
 */
export async function baseTrial(
  workspace: Workspace,
  { sinceMs, stillFits }: { sinceMs: number; stillFits(trial: Trial): boolean },
): Promise<Trial> {
  const { job, place } = workspace;
  const file = join(basesDir(job.settings.stateDir, place.position.base.commit), `${recipeId(job.settings)}.json`);
  const onWait = (): void => job.report('checks', 'waiting for another task that is trying the base');
  return await withLock(`${file}.lock`, { signal: job.signal, onWait }, async () => {
    const stored = parseJson((await unlessMissing(readFile(file, 'utf8'))) ?? '') as StoredTrial | undefined;
    const isRecent = stored && stored.endedAtMs > Math.max(Date.now() - TRUSTED_MS, place.decidedAtMs);
    if (isRecent && (stored.endedAtMs >= sinceMs || stillFits(stored))) return stored;
    const trial = await tryBase(workspace);
    await writeAtomically(file, JSON.stringify({ ...trial, endedAtMs: Date.now() } satisfies StoredTrial), 0o600);
    return trial;
  });
}

async function tryBase(workspace: Workspace): Promise<Trial> {
  const { job, log, place } = workspace;
  const checkout = await Checkout.acquire(workspace.checkout.store, job.settings.stateDir, place.position, 'base');
  log.write('\n[on the base, to see whether it is the change that is at fault:]');
  try {
    return await tryCommit({ ...workspace, checkout }, place.position.base.commit);
  } finally {
    log.write('[end of the base]\n');
    await checkout.remove();
  }
}
