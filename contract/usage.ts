import type { RunUsage, Usage } from './state.js';

export const NO_USAGE: Usage = { runs: 0, unpricedRuns: 0, ms: 0, inputTokens: null, outputTokens: null, usd: null };

export function usageOfRun(run: RunUsage): Usage {
  return { ...run, runs: 1, unpricedRuns: run.usd === null ? 1 : 0 };
}

/** A figure that nobody reported stays unknown: it does not become 0. */
export function addUsage(a: Usage, b: Usage): Usage {
  const known = (x: number | null, y: number | null): number | null =>
    x === null && y === null ? null : (x ?? 0) + (y ?? 0);
  return {
    runs: a.runs + b.runs,
    unpricedRuns: a.unpricedRuns + b.unpricedRuns,
    ms: a.ms + b.ms,
    inputTokens: known(a.inputTokens, b.inputTokens),
    outputTokens: known(a.outputTokens, b.outputTokens),
    usd: known(a.usd, b.usd),
  };
}
