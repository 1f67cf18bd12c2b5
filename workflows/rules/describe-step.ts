import { describeRound, shortCommit } from '../../text/index.js';
import { isoTime, roundOf } from './flow.js';
import { stageName } from './stages.js';
import type { Task } from './task.js';

/** What an open task is doing, or what it waits for. */
export function describeStep(task: Task): string | null {
  if (task.holds.open) return null;
  const doing = describeDoing(task);
  return doing && task.holds.pause ? `${doing} It will then be held, as ${task.holds.pause.by} asked.` : doing;
}

function describeDoing(task: Task): string | null {
  const { step, terms, position } = task;
  if ('delay' in step && step.delay) return `Waiting for the forge: ${step.delay.why}.`;
  switch (step.kind) {
    case 'agents': {
      const agents = step.slots.filter(({ state }) => state.kind === 'running').map(({ agent }) => agent);
      const job = {
        worker: `Working on ${describeRound(roundOf(task))}`,
        reviewer: `Reviewing for the stage "${stageName(task)}"`,
        architect: 'Writing the spec',
      };
      return `${job[step.role]}: ${agents.join(' and ')}.`;
    }
    case 'wait':
      return `${step.why} at ${isoTime(step.untilMs)}.`;
    case 'check':
      return `Running the checks on ${shortCommit(position.head.commit)}.`;
    case 'follow':
      return step.until === 'approved'
        ? `Waiting for the task ${terms.after} to be approved.`
        : `Approved, and waiting for the task ${terms.after} to land first.`;
    case 'publish':
      return `Putting ${shortCommit(position.head.commit)} in the pull request.`;
    case 'ci': {
      const running = step.hasPassed || step.names.length === 0 ? '' : `: ${step.names.join(', ')}`;
      return `Waiting for CI on ${shortCommit(position.head.commit)}${running}.`;
    }
    case 'land':
      return `Approved, and in line to land on ${position.baseBranch}.`;
    case 'finish':
      return step.status === 'approved' || step.status === 'rejected' ? null : `Ending as ${step.status}.`;
    case 'done':
      return null;
    default:
      return 'Looking at the repository and its configuration.';
  }
}
