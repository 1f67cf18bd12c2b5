import { writeFiles } from './repository.ts';

// Scripted agents, as functions. Only the model is scripted: what they write goes through real git.

export const approves = () => ({ verdict: 'approved', summary: 'Good.' });

export const blocker = (message, more = {}) => ({ severity: 'blocker', message, ...more });

export const needsWork = (...findings) => ({ verdict: 'needs_work', summary: 'Not yet.', findings });

/** Finds something new every round. */
export const neverApproves = ({ round }) => needsWork(blocker(`Problem of round ${round}.`));

let edits = 0;

/** Leaves files that it has never left before. */
export function changesFiles({ cwd }) {
  writeFiles(cwd, { 'work.txt': `edit ${++edits}\n` });
  return { summary: `Made edit ${edits}.` };
}

export const writes =
  (files, reply = { summary: 'Done.' }) =>
  ({ cwd }) => {
    writeFiles(cwd, files);
    return reply;
  };

/** Each call takes the next step, and the last one repeats. A step is an agent, or a reply. */
export function inTurn(...steps) {
  let calls = 0;
  return (run) => {
    const step = steps[Math.min(calls++, steps.length - 1)];
    return typeof step === 'function' ? step(run) : step;
  };
}
