import {
  addUsage,
  hasEnded,
  NO_USAGE,
  type Phase,
  type Status,
  type TaskSummary,
  type Usage,
} from '../contract/index.js';

export interface Stats {
  tasks: number;
  outcomes: Partial<Record<Status, number>>;
  /** Finished tasks, by how many times the worker ran. */
  rounds: Record<number, number>;
  approvedInPhase: Partial<Record<Phase, number>>;
  usage: Usage;
  /** From start to end, of the finished tasks. */
  medianDurationMs: number | null;
  /** Time in holds, open ones included. */
  waitedMs: number;
  hint: string | null;
}

const MANY_ROUNDS = 3;

function tally<Key extends string | number>(keys: Key[]): Record<Key, number> {
  const counts = {} as Record<Key, number>;
  for (const key of keys) counts[key] = (counts[key] ?? 0) + 1;
  return counts;
}

export function statsOf(tasks: TaskSummary[], nowMs: number): Stats {
  const finished = tasks.filter(({ status, rounds }) => hasEnded(status) && (rounds > 0 || status === 'approved'));
  const durations = finished
    .flatMap(({ startedAt, endedAt }) => (endedAt ? Date.parse(endedAt) - Date.parse(startedAt) : []))
    .sort((a, b) => a - b);
  // An open task counts once it is known to need many rounds, or has stopped for a person.
  const judged = [
    ...finished,
    ...tasks.filter(({ status, rounds, hold }) => !hasEnded(status) && (hold || rounds >= MANY_ROUNDS)),
  ];
  const slow = judged.filter(({ rounds }) => rounds >= MANY_ROUNDS).length;
  return {
    tasks: tasks.length,
    outcomes: tally(tasks.map(({ status }) => status)),
    rounds: tally(finished.map(({ rounds }) => rounds)),
    approvedInPhase: tally(
      tasks.filter(({ status, hasLanded }) => status === 'approved' || hasLanded).map(({ phase }) => phase),
    ),
    usage: tasks.map(({ usage }) => usage).reduce(addUsage, NO_USAGE),
    medianDurationMs: durations[Math.floor(durations.length / 2)] ?? null,
    waitedMs: tasks.reduce(
      (sum, { waitedMs, hold }) => sum + waitedMs + (hold ? nowMs - Date.parse(hold.since) : 0),
      0,
    ),
    hint:
      slow > judged.length / 2
        ? `${slow} of ${judged.length} tasks needed three rounds or more. That points to the specs or the worker's model, not to the reviews: write fuller requests, try --plan, or give the worker a stronger model.`
        : null,
  };
}
