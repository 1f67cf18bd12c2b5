import { type CheckStatus, isUnpassed } from '../contract/check-status.js';
import type {
  ChangeSize,
  CheckReport,
  Finding,
  LeftOut,
  Phase,
  Remark,
  Reopening,
  RunUsage,
  Usage,
  Wait,
} from '../contract/index.js';
import { oneLine } from './shortening.js';
import { plural } from './words.js';

// The phrases that the terminal, Temporal UI, notifications and prompts have in common.

export const PHASE_NAMES: Record<Phase, string> = {
  initial: 'first attempt',
  standard: 'standard fix',
  deep: 'deep fix',
  respec: 'rewritten spec',
  merge: 'merge of the base',
};

export function describeRound({ round, phase }: { round: number; phase: Phase }): string {
  return `round ${round}, ${PHASE_NAMES[phase]}`;
}

export function describeDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms < 10_000) return `${(ms / 1000).toFixed(1)}s`;
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  const hours = Math.floor(seconds / 3600);
  return hours < 48 ? `${hours}h ${Math.floor(seconds / 60) % 60}m` : `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

export function describeRunUsage({ ms, inputTokens, outputTokens, usd }: RunUsage): string {
  const tokens = inputTokens === null ? [] : [`${inputTokens} tokens in, ${outputTokens ?? 0} out`];
  return [describeDuration(ms), ...tokens, ...(usd === null ? [] : [`$${usd.toFixed(2)}`])].join(', ');
}

export function describeUsage(usage: Usage): string {
  const unknown = usage.unpricedRuns > 0 ? `; the cost of ${plural(usage.unpricedRuns, 'run')} is unknown` : '';
  return `${plural(usage.runs, 'agent run')}, ${describeRunUsage(usage)}${unknown}`;
}

export function describeChange({ files, insertions, deletions }: ChangeSize): string {
  return files === 0 ? 'no difference from the base' : `${plural(files, 'file')}, +${insertions} -${deletions}`;
}

export function describeRemark({ id, file, line, message }: Remark): string {
  const place = file ? ` (${oneLine(file, 200)}${line ? `:${line}` : ''})` : '';
  return `${id}${place}: ${message}`;
}

export function describeStanding({ reviewer, raisedInRound, late, roundsStood, fixClaimed }: Finding): string {
  return [
    late
      ? `first raised late, in round ${raisedInRound}, by the reviewer ${reviewer}`
      : `raised by the reviewer ${reviewer}`,
    ...(roundsStood > 1 ? [`has stood for ${roundsStood} reviews`] : []),
    ...(fixClaimed ? ['fix claimed, not yet reviewed'] : []),
  ].join('; ');
}

export function describeDispute({ dispute }: Finding): string {
  return dispute
    ? `\nThe worker ${dispute.upheld ? 'disputed it, and the reviewer upheld it' : 'disputes it'}: ${dispute.reason}`
    : '';
}

export function describeOpenFinding(finding: Finding): string {
  return `${describeRemark(finding)}\n(${describeStanding(finding)})${describeDispute(finding)}`;
}

export function describeCheck({ run, passed, failsOnBase }: CheckReport['results'][number]): string {
  return `${oneLine(run, 200)}: ${passed ? 'passed' : 'failed'}${failsOnBase ? ', and also fails on the base' : ''}`;
}

/** What a person waives by approving, if anything. */
export function describeUnpassedChecks(status: CheckStatus): string | undefined {
  return isUnpassed(status) ? { failed: 'its checks failed', not_run: 'its checks never ran' }[status] : undefined;
}

export function describeLeftOut({ path, why }: LeftOut): string {
  return `${path}: ${why}`;
}

export function describeWait(wait: Wait): string {
  return wait === 'slot'
    ? 'waiting for a free slot: other tasks have all that "concurrency" allows'
    : 'waiting for a worker to take its next step. If none is running, start one with: lastword worker';
}

export function describeStillOpen(signal: Reopening['signal']): string {
  return signal === 'land'
    ? 'only approved work lands, and the task is still open'
    : 'the task is open; send it a comment, or decide its hold';
}

/** A stage's name, or the `source` of a review that no agent gave. */
export function describeJudge(judge: string): string {
  return judge === 'left_out' ? 'commit rules' : judge;
}
