import type { Attempt, Brief, Place, Role } from '../../contract/index.js';
import { checksState } from './checks.js';
import { mergeForWorker } from './conflicts.js';
import { overruledFindings, shownAsOverruled } from './findings.js';
import { roundOf } from './flow.js';
import { lastSeen, pendingStage, stageName } from './stages.js';
import type { AgentSlot } from './step.js';
import { summariesForStage } from './summaries.js';
import type { Task } from './task.js';

export function placeOf(task: Task): Place {
  return { position: task.position, stage: stageName(task), ...roundOf(task), decidedAtMs: task.unattended.sinceMs };
}

/** Exactly the context that a role is given in the task's phase. */
export function briefFor(task: Task, role: Role, { run, agent, complaint }: AgentSlot): Brief {
  const { ladder, review, notes, lastRun } = task;
  const common = {
    ...placeOf(task),
    run,
    agent,
    complaint,
    request: task.spec.request,
    spec: task.spec.text,
    partlyMerged: task.spec.partlyMerged,
    comments: notes.comments,
    findings: review.findings,
    ignoredFiles: ladder.startOver ? [] : lastRun.ignoredFiles,
  };
  switch (role) {
    case 'worker': {
      const attempts = attemptsForWorker(task).map(withoutNotes);
      return {
        ...common,
        role,
        attempts,
        startOver: ladder.startOver,
        merge: mergeForWorker(task),
        wording: task.spec.wording,
      };
    }
    case 'reviewer': {
      const overruled = overruledFindings(task);
      return {
        ...common,
        role,
        instructions: pendingStage(task)?.instructions ?? null,
        seen: lastSeen(task),
        summaries: summariesForStage(task),
        checks: checksState(task),
        followUps: notes.followUps.filter((remark) => !overruled.includes(remark)),
        overruled: overruled.map(shownAsOverruled),
        unchangedSinceRequest: ladder.unchangedSinceRequest,
        reviewers: pendingStage(task)?.reviewers?.length ?? 1,
      };
    }
    case 'architect':
      return { ...common, role, attempts: review.attempts.map(withoutNotes), needsApproval: task.spec.needsApproval };
  }
}

function attemptsForWorker({ ladder, review, position }: Task): readonly Attempt[] {
  if (ladder.merging) return [];
  if (ladder.phase === 'deep') return review.attempts.filter((attempt) => !attempt.outdated);
  if (!review.unanswered) return [];
  if (ladder.round > 0) return review.attempts.slice(-1);
  // A person sent the work back. That a round stalled before is no longer news; why these files were rejected is.
  const ofHead = review.attempts.filter(({ review: { commit } }) => commit === position.head.commit);
  return ofHead.filter(({ review: { source } }) => source !== 'stall').slice(-1);
}

function withoutNotes(attempt: Attempt): Attempt {
  const findings = attempt.review.findings.filter((finding) => finding.severity === 'blocker');
  return { ...attempt, review: { ...attempt.review, findings } };
}
