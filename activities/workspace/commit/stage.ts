import { appendFile, link, readFile, rm } from 'node:fs/promises';
import { basename } from 'node:path';
import { GitError } from '../../../host/git/errors.js';
import type { Unsaved } from '../../../project/checkout-notes.js';
import { LOG_FILES } from '../../../project/run-log.js';
import type { Job } from '../../../project/settings.js';
import { messageOf } from '../../../text/index.js';
import type { Checkout } from '../checkout/checkout.js';
import { listingOf } from '../checkout/listing.js';
import type { FolderStatus } from '../checkout/status.js';
import type { SubmoduleEdit } from '../checkout/submodules.js';
import { patchArgs } from '../diff.js';
import { rawInput } from '../paths.js';
import { workersChanges } from './changes.js';
import { requireFilter } from './filters.js';
import type { Stopped } from './gates.js';
import { screen } from './gates.js';
import { ignoredFilesOf, keepFiles } from './kept-files.js';

export interface Staged {
  tree: string;
  stopped: Stopped[];
  submoduleEdits: SubmoduleEdit[];
  /** Some file or link holds the checkout's own path. */
  namesFolder: boolean;
}

/** Makes a tree of the worker's changes to the commit `from`, less what the gates stop. */
export async function stageChanges(job: Job, checkout: Checkout, from: string, changes: FolderStatus): Promise<Staged> {
  // The checkout's own index stays as it was. So the next reset writes each of these files afresh, as a clone would:
  // the worker's copy may have other line endings or permissions than the commit gives it.
  const files = checkout.withIndex(`${checkout.index}.staged`);
  let namesFolder = false;
  const onContent = (content: Buffer): void => {
    namesFolder ||= content.includes(basename(checkout.dir));
  };
  await Promise.all([files.index, `${files.index}.lock`].map((path) => rm(path, { force: true })));
  const [{ passed, stopped, filters }, { submodules }] = await Promise.all([
    screen({ job, checkout, from, onContent }, changes),
    listingOf(checkout.store, from),
    link(checkout.index, files.index),
  ]);
  if (changes.deleted.length > 0)
    await files.git(['update-index', '--force-remove', '-z', '--stdin'], { input: rawInput(changes.deleted) });
  await files.stage(passed, filters.flatMap(requireFilter));
  const submoduleEdits = await checkout.submodules(files.index).stage(submodules);
  return { tree: await files.stagedTree(), stopped, submoduleEdits, namesFolder };
}

/** Says where the files are if git cannot take them. */
export async function whileFilesWait<T>({ dir }: Checkout, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    throw new Error(`The worker's files cannot be committed. They wait in ${dir}: ${messageOf(cause)}`, { cause });
  }
}

export function keptFolderBeside(patchFile: string): string {
  return `${patchFile.slice(0, -LOG_FILES.leftovers.length)}${LOG_FILES.kept}`;
}

/** Saves what a try left, and did not commit, as a patch beside its log. Returns the patch's path, if there was any. */
export async function keepUnsaved(job: Job, checkout: Checkout): Promise<string | undefined> {
  const { unsaved } = checkout.notes;
  if (!unsaved) return undefined;
  const saved =
    (await checkout.ensureFolder()) && (await whileFilesWait(checkout, () => savePatch(job, checkout, unsaved)));
  await checkout.note({ unsaved: undefined });
  return saved ? unsaved.patchFile : undefined;
}

async function savePatch(job: Job, checkout: Checkout, { from, patchFile }: Unsaved): Promise<boolean> {
  const { store } = checkout;
  const start = await store.resolve(from);
  if (!start) return false;
  // The worker that had this checkout may have been killed at any point.
  await checkout.pointAt(from);
  await checkout.git(['read-tree', '--reset', from]);
  const changes = await workersChanges(checkout, await listingOf(store, from));
  // If git refuses one of the files, all are kept as they are. They must not stand in the next try's way.
  const staged = await stageChanges(job, checkout, from, changes).catch((error: unknown) => {
    if (error instanceof GitError) return undefined;
    throw error;
  });
  const { files } = await ignoredFilesOf(checkout, changes);
  const lacking = staged?.stopped.map(({ path }) => path) ?? changes.written;
  await keepFiles(job, checkout.dir, [...lacking, ...files], keptFolderBeside(patchFile));
  if (!staged) return false;
  const { tree, submoduleEdits } = staged;
  if (tree === start.tree && submoduleEdits.length === 0) return false;
  await store.git([...patchArgs(from, tree), '--binary', `--output=${patchFile}`]);
  for (const edit of submoduleEdits) await appendFile(patchFile, await readFile(edit.patchFile));
  return true;
}
