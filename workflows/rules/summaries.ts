import type { Summary } from '../../contract/index.js';
import { LIMITS } from '../../contract/index.js';
import { keepWithin, shorten } from '../../text/index.js';
import { stageName } from './stages.js';
import type { Task } from './task.js';
import { update } from './task.js';

// A round that fails the checks reaches no reviewer, and its summary may be the only answer to a finding.

/** Keeps what the worker said of the head commit, until every agent stage has heard it. */
export function keepSummary(task: Task): Task {
  const stages = task.terms.policy.stages.filter(({ reviewers }) => reviewers);
  const text = shorten(task.lastRun.summary ?? '', LIMITS.causeBytes);
  const owed = task.review.summaries.filter(({ heardBy }) => heardBy.length < stages.length);
  const summaries = text ? [...owed, { commit: task.position.head.commit, text, heardBy: [] }] : owed;
  const condense = (old: (typeof summaries)[number]): typeof old => ({ ...old, text: shorten(old.text, 400) });
  return update(task, { review: { summaries: keepWithin(summaries, LIMITS.keptSummaryBytes, condense) } });
}

/** The current stage has given its verdict. */
export function markSummariesHeard(task: Task): Task {
  const stage = stageName(task);
  const summaries = task.review.summaries.map((summary) =>
    summary.heardBy.includes(stage) ? summary : { ...summary, heardBy: [...summary.heardBy, stage] },
  );
  return update(task, { review: { summaries } });
}

/** Those that the current stage has not heard. Its reviewers begin afresh, so they always get the latest, and whole. */
export function summariesForStage(task: Task): Summary[] {
  const { summaries } = task.review;
  const { summary } = task.lastRun;
  if (summaries.length === 0) return summary ? [{ commit: null, text: summary }] : [];
  return summaries
    .filter(({ heardBy }, index) => !heardBy.includes(stageName(task)) || index === summaries.length - 1)
    .map(({ commit, text }, index, { length }) => ({ commit, text: (index === length - 1 && summary) || text }));
}
