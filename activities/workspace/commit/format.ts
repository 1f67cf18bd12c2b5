import type { Listing } from '../checkout/listing.js';
import type { Workspace } from '../checkout/provision.js';
import type { FolderStatus } from '../checkout/status.js';
import type { RawPath } from '../paths.js';
import { readable } from '../paths.js';
import { runLine } from '../shell.js';
import { protectMatcher } from '../snapshot.js';
import { workersChanges } from './changes.js';

/** Runs the `format` lines over the worker's changes, and returns the changes as they then stand. */
export async function formatChanges(workspace: Workspace, listing: Listing): Promise<FolderStatus> {
  const { job, place, checkout } = workspace;
  const own = await workersChanges(checkout, listing);
  const touched = new Set([...own.written, ...own.deleted]);
  // On a base that is not formatted, a worker that did nothing would seem to have done something.
  if (job.settings.format.length === 0 || touched.size === 0) return own;

  try {
    // A line that fails may still have mended some of it. The checks are the judge.
    for (const line of job.settings.format) await runLine(workspace, 'format', line);
  } catch (error) {
    // A run that was paid for is committed as it is.
    if (!job.signal.aborted) throw error;
  }
  const all = await workersChanges(checkout, listing);
  // No worker could undo what a formatter does to a protected path.
  const isProtected = protectMatcher(place.position.protect);
  const counts = (path: RawPath): boolean => touched.has(path) || !isProtected(readable(path));
  return { ...all, written: all.written.filter(counts), deleted: all.deleted.filter(counts) };
}
