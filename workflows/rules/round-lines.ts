import type { RoundLine, TaskEvent } from '../../contract/index.js';
import { LIMITS } from '../../contract/index.js';
import { oneLine } from '../../text/index.js';

/** The line for each round, brought up to date with one event. */
export function roundLinesAfter(lines: readonly RoundLine[], event: TaskEvent): readonly RoundLine[] {
  const brief = (text: string): string => oneLine(text, 120);
  if (event.type === 'commit') {
    const { round, phase, author, commit, summary } = event;
    const line = { round, phase, author, commit, verdict: null, judge: null, summary: brief(summary) };
    return [...lines, line].slice(-LIMITS.keptRounds);
  }
  const last = lines.at(-1);
  if (event.type !== 'review' || last?.commit !== event.commit) return lines;
  const { verdict, source, stage, summary } = event;
  const judge = source === 'reviewers' ? stage : source;
  return [...lines.slice(0, -1), { ...last, verdict, judge, summary: brief(summary) }];
}
