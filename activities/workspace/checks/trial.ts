import type { ShellResult } from '../../../contract/index.js';
import { LIMITS } from '../../../contract/index.js';
import { listed, shorten } from '../../../text/index.js';
import { listingOf } from '../checkout/listing.js';
import type { Workspace } from '../checkout/provision.js';
import { provision } from '../checkout/provision.js';
import { changedTrackedFiles } from '../checkout/status.js';
import type { RawPath } from '../paths.js';
import { readable } from '../paths.js';
import { runLine } from '../shell.js';

export interface CheckRun extends ShellResult {
  /** The tracked files that it changed. */
  changed: RawPath[];
  /** What it did to those that it may not change. */
  difference?: string;
}

/** One run of `setup` and the checks on a commit. If `setup` fails, no check runs. */
export interface Trial {
  setup: ShellResult | null;
  checks: CheckRun[];
}

/** Which of the files that the check at `index` changed count against it. */
export type Unexpected = (index: number, changed: RawPath[]) => Promise<RawPath[]>;

const DIFFERENCE_BYTES = 8 * 1024;

/** Runs every check, even after one has failed, so that one fix round can answer them all. */
export async function tryCommit(workspace: Workspace, commit: string, unexpected?: Unexpected): Promise<Trial> {
  const { job, checkout } = workspace;
  const setup = await provision(workspace, commit);
  if (setup?.failure) return { setup, checks: [] };

  const { submodules } = await listingOf(checkout.store, commit);
  const checks: CheckRun[] = [];
  for (const [index, line] of job.settings.checks.entries()) {
    // Each check sees the commit's tracked files, and what the ones before it built.
    if (checks.at(-1)?.changed.length) await checkout.restoreTracked(commit);
    await checkout.submodules().restore(submodules);
    const result = await runLine(workspace, 'check', line);
    const changed = await changedTrackedFiles(checkout);
    const culprits = changed.length > 0 ? await unexpected?.(index, changed) : undefined;
    checks.push({ ...result, changed, difference: culprits?.length ? await describe(workspace, culprits) : undefined });
  }
  return { setup, checks };
}

async function describe({ checkout, job, log }: Workspace, paths: RawPath[]): Promise<string> {
  const names = paths.map(readable);
  const args = ['--literal-pathspecs', 'diff-files', '-p', '--no-ext-diff', '--no-textconv', '--'];
  const { stdout } = await checkout.git([...args, ...names.slice(0, LIMITS.listedPaths)]);
  const difference = shorten(job.redact(`${listed(names).join('\n')}\n\n${stdout}`), DIFFERENCE_BYTES);
  log.write(`[it changed tracked files:]\n${difference}`);
  return difference;
}
