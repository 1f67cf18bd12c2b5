import type { LadderPhase, Policy } from '../../contract/index.js';
import { LIMITS } from '../../contract/index.js';

export interface PlannedRound {
  round: number;
  phase: LadderPhase;
}

const HANDOFF_CAP = 3;

export function capOf(policy: Policy): number | null {
  return policy.maxReviewRounds ?? (policy.strategy === 'handoff' ? HANDOFF_CAP : null);
}

/** The fix rounds that can happen with no person, in order. */
export function ladderOf(policy: Policy): PlannedRound[] {
  return phasesOf(policy).map((phase, index) => ({ round: index + 1, phase }));
}

function phasesOf(policy: Policy): LadderPhase[] {
  const times = (count: number, phase: LadderPhase): LadderPhase[] => Array<LadderPhase>(count).fill(phase);
  const rounds = policy.maxFixRounds;
  switch (policy.strategy) {
    case 'escalate':
      return [
        ...times(Math.floor(rounds / 2), 'standard'),
        ...times(Math.ceil(rounds / 2), 'deep'),
        ...times(policy.respec ? 2 : 0, 'respec'),
      ];
    case 'standard':
      return times(rounds, 'standard');
    case 'handoff': {
      // Failing checks need rounds too, even where every stage is a person's.
      const stages = Math.max(1, policy.stages.filter((stage) => stage.reviewers).length);
      return times(Math.max(rounds, capOf(policy) ?? 0) * stages, 'standard');
    }
  }
}

/** The round that follows a rejection, or none at the ladder's end. A stall skips to the next phase. */
export function nextRound(policy: Policy, current: PlannedRound, stallsInARow: number): PlannedRound | undefined {
  const left = ladderOf(policy).slice(current.round);
  if (stallsInARow === 0) return left[0];
  return left.find((planned) => planned.phase !== current.phase) ?? (stallsInARow === 1 ? left[0] : undefined);
}

/** The most agent runs that can succeed before the task ends or a person sends it back. */
export function maxAgentRuns(policy: Policy, start: { plan: boolean; fromBranch: boolean }): number {
  const ladder = ladderOf(policy);
  const reviewers = policy.stages.flatMap((stage) => stage.reviewers ?? []).length;
  const rewrite = ladder.some((planned) => planned.phase === 'respec');
  const rounds = ladder.length + 1 + (policy.update ? LIMITS.mergeRounds : 0);
  return rounds * (1 + reviewers) + Number(rewrite) + Number(start.plan) - Number(start.fromBranch);
}
