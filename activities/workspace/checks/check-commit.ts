import type { CheckResult, Stuck } from '../../../contract/index.js';
import { SetupError } from '../checkout/copy.js';
import type { Workspace } from '../checkout/provision.js';
import { provisionOnce } from '../checkout/provision.js';
import { baseTrial } from './base-trial.js';
import { describeSetupFailure, machineFault, reportOn } from './report.js';
import type { Trial } from './trial.js';
import { tryCommit } from './trial.js';

/** Runs the checks on the task's head, and finds out whose fault a failure is. */
export async function checkCommit(workspace: Workspace): Promise<CheckResult | Stuck> {
  const { job, place } = workspace;
  const { head, base } = place.position;
  const sinceMs = Date.now();
  const isBase = head.commit === base.commit;

  const trial = await tryCommit(workspace, head.commit, async (lineOf, changed) => {
    if (isBase) return [];
    const onBase = await baseTrial(workspace, { sinceMs, stillFits: ({ setup }) => !setup?.failure });
    const usual = new Set(lineOf(onBase)?.changed);
    return changed.filter((path) => !usual.has(path));
  });
  const failed = !!trial.setup?.failure || trial.checks.some(({ failure }) => failure);
  const onBase =
    failed && !isBase ? await baseTrial(workspace, { sinceMs, stillFits: (stored) => agree(trial, stored) }) : trial;

  if (trial.setup?.failure && onBase.setup?.failure) {
    await workspace.checkout.note({ provision: undefined });
    return { kind: 'setup_failed', detail: describeSetupFailure(job, trial.setup) };
  }
  return machineFault(job, trial, onBase) ?? reportOn(job, head.commit, trial, failed && !isBase ? onBase : undefined);
}

/** A fault of the machine comes and goes, so neither it nor its absence is taken from an earlier trial on trust. */
function agree(trial: Trial, onBase: Trial): boolean {
  if (trial.setup?.failure || onBase.setup?.failure) return false;
  return trial.checks.every(({ failure, fault }, index) => !failure || fault === onBase.checks[index]?.fault);
}

/** Readies the worker's checkout. If `setup` fails there and not on the base, the worker is to mend that. */
export async function provisionForWorker(workspace: Workspace, commit: string): Promise<string | undefined> {
  const { job, place, checkout } = workspace;
  const sinceMs = Date.now();
  const wasJudged = checkout.notes.provision?.result.failure;
  const setup = await provisionOnce(workspace, commit);
  // Whatever the worker installs, the next run must not start from it.
  if (setup) await checkout.note({ provision: undefined });
  if (!setup?.failure) return undefined;

  const detail = describeSetupFailure(job, setup);
  const stillFits = (stored: Trial): boolean => !!wasJudged && !stored.setup?.failure;
  if (commit === place.position.base.commit || (await baseTrial(workspace, { sinceMs, stillFits })).setup?.failure)
    throw new SetupError(detail);
  return detail;
}
