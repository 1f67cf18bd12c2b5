import type { CheckResult, ShellLine, ShellResult, Stuck } from '../../../contract/index.js';
import { LIMITS } from '../../../contract/index.js';
import type { Job } from '../../../project/settings.js';
import { fairShare, oneLine, shorten } from '../../../text/index.js';
import type { Trial } from './trial.js';

const ON_BASE_TOO =
  'It also fails on the base, so this change may not be the cause. If no change to the files can mend it, answer `blocked`.';

const CHANGES_FILES =
  'changed tracked files, which it does not do on the base. The commit must have them as it leaves them';

function nameOf({ redact }: Job, line: ShellLine | null | undefined): string {
  return oneLine(redact(line?.run ?? ''), 500);
}

export function describeSetupFailure(job: Job, { failure, output }: ShellResult): string {
  return shorten(`setup (${nameOf(job, job.settings.setup)}) ${failure}\n${output}`, LIMITS.causeBytes);
}

/** The first check that could not start, or timed out, on the base as well. No agent can mend that. */
export function machineFault(job: Job, trial: Trial, onBase: Trial): Stuck | undefined {
  const index = trial.checks.findIndex(({ fault }, at) => fault && fault === onBase.checks[at]?.fault);
  const check = trial.checks[index];
  if (!check) return undefined;
  const what = check.fault === 'timeout' ? check.failure : `could not start: it ${check.failure}`;
  const detail = `The check \`${nameOf(job, job.settings.checks[index])}\` ${what}, on the base as well. Mend this machine or the configuration, try it with \`lastword check\`, and resume.\n${check.output}`;
  return { kind: 'stuck', detail: shorten(detail.trim(), LIMITS.causeBytes) };
}

/** What the rules, the worker and people are told of a trial. */
export function reportOn(job: Job, commit: string, trial: Trial, onBase?: Trial): CheckResult {
  if (trial.setup?.failure) {
    const run = `setup: ${nameOf(job, job.settings.setup)}`;
    const results = [{ run, passed: false, failsOnBase: false, ms: trial.setup.ms }];
    const output = `No check could run. It works on the base, but on this commit ${describeSetupFailure(job, trial.setup)}`;
    return { kind: 'checked', output, report: { commit, passed: false, results } };
  }

  const runs = trial.checks.map((check, index) => {
    const base = check.failure ? onBase?.checks[index] : undefined;
    return { ...check, run: nameOf(job, job.settings.checks[index]), base: base?.failure ? base : undefined };
  });
  const failed = runs.filter(({ failure, difference }) => failure || difference);
  const texts = failed.flatMap(({ output, difference, base }) => [output, difference ?? [], base?.output ?? []].flat());
  const share = fairShare(texts, LIMITS.checkOutputBytes);
  const output = failed.flatMap(({ run, failure, output, difference, base }) => [
    failure && `The check \`${run}\` ${failure}.${base ? ` ${ON_BASE_TOO}` : ''}\n${shorten(output, share)}`,
    base &&
      (base.output === output
        ? 'On the base it prints the same.'
        : `On the base it ${base.failure}:\n${shorten(base.output, share)}`),
    difference && `The check \`${run}\` ${CHANGES_FILES}:\n${shorten(difference, share)}`,
  ]);
  const results = runs.map((check) => ({
    run: check.run,
    passed: !failed.includes(check),
    failsOnBase: !!check.base,
    ms: check.ms,
    advice: check.advice,
  }));
  return {
    kind: 'checked',
    output: output.flatMap((text) => text?.trim() || []).join('\n\n'),
    report: { commit, passed: results.length > 0 && failed.length === 0, results },
  };
}
