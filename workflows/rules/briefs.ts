import type { Attempt, Brief, Role } from '../../contract/index.js';
import { lastSeen, pendingStage, stageName } from './stages.js';
import type { Seat, Task } from './task.js';

/** Exactly the context that a role is given in the task's phase. */
export function briefFor(task: Task, role: Role, { run, agent, complaint }: Seat): Brief {
  const { position, phase, round, request, spec, comments, findings } = task;
  const stage = stageName(task);
  const common = { position, run, agent, stage, phase, round, request, spec, comments, complaint, findings };
  switch (role) {
    case 'worker': {
      const attempts = attemptsForWorker(task).map(withoutNotes);
      // A report from the checks or `protect` stands alone as its round's review.
      const source = attempts.at(-1)?.review.source;
      const alone = phase !== 'deep' && round > 0 && (source === 'checks' || source === 'protect');
      return { ...common, role, attempts, findings: alone ? [] : findings, startOver: task.startOver };
    }
    case 'reviewer':
      return {
        ...common,
        role,
        seen: lastSeen(task),
        workerSummary: task.workerSummary,
        followUps: task.followUps,
        unchangedSinceRequest: task.unchangedSinceRequest,
        reviewers: pendingStage(task)?.reviewers?.length ?? 1,
      };
    case 'architect':
      return { ...common, role, attempts: task.attempts.map(withoutNotes) };
  }
}

function attemptsForWorker({ phase, attempts, reviewStands }: Task): readonly Attempt[] {
  if (phase === 'deep') return attempts.filter((attempt) => !attempt.outdated);
  return reviewStands ? attempts.slice(-1) : [];
}

function withoutNotes(attempt: Attempt): Attempt {
  const findings = attempt.review.findings.filter((finding) => finding.severity === 'blocker');
  return { ...attempt, review: { ...attempt.review, findings } };
}
