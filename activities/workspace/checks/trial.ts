import type { ShellResult } from '../../../contract/index.js';
import { LIMITS } from '../../../contract/index.js';
import { listed, shorten } from '../../../text/index.js';
import type { Checkout } from '../checkout/checkout.js';
import { listingOf } from '../checkout/listing.js';
import type { Workspace } from '../checkout/provision.js';
import { provision } from '../checkout/provision.js';
import { changedTrackedFiles } from '../checkout/status.js';
import type { RawPath } from '../paths.js';
import { readable } from '../paths.js';
import { runLine } from '../shell.js';

export interface LineRun extends ShellResult {
  /** The tracked files that it changed. */
  changed: RawPath[];
  /** What it did to those that it may not change. */
  difference?: string;
}

/** One run of `setup` and the checks on a commit. If `setup` fails, no check runs. */
export interface Trial {
  setup: LineRun | null;
  checks: LineRun[];
}

/** Which of the files that a line changed it does not also change on the base. `lineOf` finds that line in a trial. */
export type Unexpected = (
  lineOf: (trial: Trial) => LineRun | null | undefined,
  changed: RawPath[],
) => Promise<RawPath[]>;

const DIFFERENCE_BYTES = 8 * 1024;

/** Runs every check, even after one has failed, so that one fix round can answer them all. */
export async function tryCommit(workspace: Workspace, commit: string, unexpected?: Unexpected): Promise<Trial> {
  const { job, checkout } = workspace;
  const beyondBase = async (lineOf: Parameters<Unexpected>[0], changed: RawPath[]): Promise<RawPath[]> =>
    unexpected && changed.length > 0 ? await unexpected(lineOf, changed) : [];

  const provided = await provision(workspace, commit);
  const setup = provided && { ...provided, changed: await changedTrackedFiles(checkout) };
  if (setup?.failure) return { setup, checks: [] };
  // What `setup` always does to tracked files is undone. What this commit makes it do stays, as it would in a clone.
  const files = await commitWith(checkout, commit, await beyondBase((trial) => trial.setup, setup?.changed ?? []));

  const { submodules } = await listingOf(checkout.store, commit);
  const checks: LineRun[] = [];
  for (const [index, line] of job.settings.checks.entries()) {
    // Each check sees those tracked files, and what the ones before it built.
    if ((checks.at(-1) ?? setup)?.changed.length) await checkout.restoreTracked(files);
    await checkout.submodules().restore(submodules);
    const result = await runLine(workspace, 'check', line);
    const changed = await changedTrackedFiles(checkout);
    const culprits = await beyondBase((trial) => trial.checks[index], changed);
    checks.push({
      ...result,
      changed,
      difference: culprits.length > 0 ? await describe(workspace, culprits) : undefined,
    });
  }
  return { setup, checks };
}

/** A commit that no ref names, with these files as they now stand. */
async function commitWith(checkout: Checkout, commit: string, paths: RawPath[]): Promise<string> {
  if (paths.length === 0) return commit;
  await checkout.stage(paths);
  return await checkout.store.git(['commit-tree', '--no-gpg-sign', '-m', 'setup', await checkout.stagedTree()]);
}

async function describe({ checkout, job, log }: Workspace, paths: RawPath[]): Promise<string> {
  const names = paths.map(readable);
  const args = ['--literal-pathspecs', 'diff-files', '-p', '--no-ext-diff', '--no-textconv', '--'];
  const { stdout } = await checkout.git([...args, ...names.slice(0, LIMITS.listedPaths)]);
  const difference = shorten(job.redact(`${listed(names).join('\n')}\n\n${stdout}`), DIFFERENCE_BYTES);
  log.write(`[it changed tracked files:]\n${difference}`);
  return difference;
}
