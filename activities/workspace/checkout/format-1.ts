import { lstat, rename } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { copyTree } from '../../../host/copy.js';
import { removeFolder, unlessMissing } from '../../../host/files.js';
import { addNotes, readNotes } from '../../../project/checkout-notes.js';
import { leaseCheckout } from '../../../project/state-directory.js';

/**
 * A worker's try that 0.1 did not live to commit is still in its checkout. Its folder was named `repo`, and was in the
 * state directory even where that path has a space.
 */
export async function adoptFormat1Checkout(stateDir: string, taskId: string, home: string, dir: string): Promise<void> {
  const oldHome = join(stateDir, 'checkouts', taskId, basename(home));
  if (!(await unlessMissing(lstat(join(oldHome, 'repo'))))) return;
  if (oldHome === home) return await rename(join(home, 'repo'), dir);

  const lease = await leaseCheckout(oldHome);
  if (!lease) return;
  await copyTree(join(oldHome, 'repo'), dir);
  await addNotes(home, await readNotes(oldHome));
  await removeFolder(oldHome);
}
