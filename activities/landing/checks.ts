import type { CheckResult, Landing, Position, Snapshot, Stuck } from '../../contract/index.js';
import type { Store } from '../../host/git/store.js';
import type { Job } from '../../project/settings.js';
import { checkInCheckout } from '../run-checks.js';
import { snapshotOf } from '../workspace/snapshot.js';

/** A file that the base has renamed takes the task's edits with it, perhaps to where nobody has judged them. */
export async function unjudgedChanges(store: Store, position: Position, merged: Snapshot): Promise<string[]> {
  const { head } = position;
  const seen = merged.protectedPaths.length > 0 ? (await snapshotOf(store, position, head)).protectedPaths : [];
  return [
    ...merged.protectedPaths.filter((path) => !seen.includes(path)).map((path) => `the protected ${path}`),
    ...head.skippedStages
      .filter((stage) => !merged.skippedStages.includes(stage))
      .map((stage) => `the paths of the stage "${stage}"`),
  ];
}

/** Runs the checks on the very commit that lands, unless they have passed its files or a person has waived that. */
export async function checkLanding(
  job: Job,
  store: Store,
  landing: Landing,
  merged: Pick<Position, 'base' | 'head'>,
): Promise<CheckResult | Stuck | undefined> {
  const { position, checked, round } = landing;
  if (job.settings.checks.length === 0 || (checked && merged.head.tree === position.head.tree)) return undefined;
  const place = { ...landing, position: { ...position, ...merged } };
  return await checkInCheckout(job, store, place, `round-${round}_checks_landing`);
}
