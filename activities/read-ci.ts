import { stripVTControlCharacters } from 'node:util';
import { type CiQuestion, type CiResult, LIMITS } from '../contract/index.js';
import type { Job } from '../project/settings.js';
import { describeDuration, listed, oneLine, shortCommit, shorten } from '../text/index.js';
import { ForgeError } from './forges/api.js';
import { atForge } from './forges/attempt.js';
import type { Forge } from './forges/forge.js';
import { forgeSettings, openForge } from './forges/open.js';
import { missingChecks } from './forges/required-checks.js';
import type { Check } from './forges/types.js';

const MOST_LOGS = 4;
const LONGEST_SETTLING_MS = 30_000;

/** How the forge's checks stand on one commit. */
export function readCi(job: Job, { commit, baseBranch, waitedMs }: CiQuestion): Promise<CiResult> {
  return atForge(job, async (): Promise<CiResult> => {
    const { pollMs, ciGraceMs, ciTimeoutMs } = forgeSettings(job.settings);
    const forge = await openForge(job);
    const checks = await forge.checks(commit);
    const those = (state: Check['state']): Check[] => checks.filter((check) => check.state === state);
    const names = (state: Check['state']): string[] => those(state).map(({ name }) => job.redact(name));
    if (names('failed').length > 0)
      return { kind: 'failed', output: await report(job, forge, commit, those('failed')) };

    const stuck = (what: string): CiResult => ({
      kind: 'stuck',
      detail: `${what}. Resume to wait for CI again, or approve to go on without it.`,
    });
    const on = `on ${shortCommit(commit)}`;
    const after = `after ${describeDuration(waitedMs)}`;
    const pending = listed(names('pending'));
    if (pending.length > 0) {
      if (waitedMs < ciTimeoutMs) return { kind: 'pending', names: pending, waitMs: pollMs };
      return stuck(`These checks ${on} have not ended ${after}: ${pending.join(', ')}`);
    }
    const missing = missingChecks(await forge.requiredChecks(baseBranch), checks);
    const [passed, stopped] = [listed(names('passed')), listed(names('stopped'))];
    if (passed.length > 0 && missing.length === 0 && stopped.length === 0)
      return { kind: 'passed', names: passed, settleMs: Math.min(pollMs, LONGEST_SETTLING_MS) };
    if (waitedMs < ciGraceMs) return { kind: 'pending', names: listed(missing), waitMs: pollMs };
    if (stopped.length > 0)
      return stuck(`These checks ${on} were cancelled, or wait for a person: ${stopped.join(', ')}`);
    if (missing.length > 0)
      return stuck(`These required checks have not reported ${on} ${after}: ${listed(missing).join(', ')}`);
    return stuck(`No check has run ${on} ${after}`);
  });
}

async function report(job: Job, forge: Forge, commit: string, failed: Check[]): Promise<string> {
  const shown = failed.slice(0, MOST_LOGS);
  const share = Math.floor((0.75 * LIMITS.checkOutputBytes) / shown.length);
  const parts = await Promise.all(
    shown.map(async (check) => {
      const log = await forge.logOf(check, commit, share).catch((error: unknown) => {
        if (error instanceof ForgeError) return `Its log could not be read (HTTP ${error.status}).`;
        throw error;
      });
      // Actions start each line with the time.
      const plain = stripVTControlCharacters(log).replace(/^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z /gm, '');
      const head = `The check "${oneLine(job.redact(check.name), 200)}" failed in CI.`;
      return [head, shorten(job.redact(check.description), 1500), check.url, plain.trim()].filter(Boolean).join('\n');
    }),
  );
  const others = listed(failed.slice(MOST_LOGS).map(({ name }) => name));
  const text = [...parts, ...(others.length > 0 ? [`These failed too: ${others.join(', ')}`] : [])].join('\n\n');
  return shorten(job.redact(text), LIMITS.checkOutputBytes);
}
