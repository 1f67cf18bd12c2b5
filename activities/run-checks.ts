import type { BranchChange, Place, ShellLine } from '../contract/index.js';
import { type CheckResult, LIMITS } from '../contract/index.js';
import { openStore } from '../host/git/store.js';
import { RunLog } from '../project/run-log.js';
import type { Job } from '../project/settings.js';
import { fairShare, oneLine, shorten } from '../text/index.js';
import { shellEnvironment } from './environment.js';
import { updateBranch } from './workspace/branch.js';
import { Checkout } from './workspace/checkout.js';
import { openWorkspace, SetupError } from './workspace/open.js';
import { runShellLine, type ShellResult } from './workspace/shell.js';

/** Runs every check, even after one has failed, so that one fix round can answer them all. */
export async function runChecks(job: Job, place: Place): Promise<CheckResult | BranchChange> {
  const store = await openStore(job.settings, job);
  const branch = await updateBranch(store, place.position);
  if (branch.kind !== 'current') return branch;
  const { taskId, base, head } = place.position;
  const checkout = await Checkout.acquire(store, job.settings.stateDir, taskId, 'work');
  let log: RunLog | undefined;
  try {
    await openWorkspace(job, store, checkout, place, head.commit);
    log = new RunLog(job, taskId, 'checks', `round-${place.round}_checks`);
    const env = shellEnvironment(job.settings, 'check', { ...place, taskId }, base.commit);
    const results: (ShellResult & { check: ShellLine; key: string })[] = [];
    for (const check of job.settings.checks) {
      results.push({
        check,
        key: `${base.commit} ${check.run}`,
        ...(await runShellLine(job, log, check, checkout.dir, env)),
      });
    }

    const failed = results.filter(({ failure }) => failure);
    const untried = failed.filter(({ key }) => checkout.notes.failsOnBase?.[key] === undefined);
    if (untried.length > 0) {
      log.write('\nOn the base, to see whether these failed before the change:');
      await openWorkspace(job, store, checkout, place, base.commit);
    }
    for (const { check, key } of untried) {
      const { failure } = await runShellLine(job, log, check, checkout.dir, env);
      checkout.note({ failsOnBase: { ...checkout.notes.failsOnBase, [key]: failure !== null } });
    }

    const reported = results.map(({ check, key, failure, output, ms }) => ({
      result: {
        run: oneLine(job.redact(check.run), 500),
        passed: !failure,
        failsOnBase: !!failure && !!checkout.notes.failsOnBase?.[key],
        ms,
      },
      failure,
      output,
    }));
    const share = fairShare(
      failed.map(({ output }) => output),
      LIMITS.checkOutputBytes,
    );
    const output = reported
      .filter(({ failure }) => failure)
      .map(({ result, failure, output }) => {
        const onBase = result.failsOnBase ? ' It also fails on the base, so this change may not be the cause.' : '';
        return `The check \`${result.run}\` ${failure}.${onBase}\n${shorten(output, share)}`.trim();
      })
      .join('\n\n');
    return {
      kind: 'checked',
      output,
      report: { commit: head.commit, passed: failed.length === 0, results: reported.map(({ result }) => result) },
    };
  } catch (error) {
    if (error instanceof SetupError) return { kind: 'setup_failed', detail: error.message };
    throw error;
  } finally {
    await log?.close();
    await checkout.release();
  }
}
