import { once } from 'node:events';
import type { DecisionPayload, Status, TaskHandle } from '../client/index.js';
import { isAmong } from '../contract/index.js';
import { describeReceipt, describeTask } from './describe.js';
import { printUntilEndOrHold } from './follow.js';
import type { CommonOptions } from './options.js';
import { notice, print, progressStream } from './output.js';
import { askDecision, onTerminal } from './questions.js';
import { findEndpoint } from './session.js';
import { whoAmI } from './user.js';

const EXIT_STATUS: Record<Status, number> = {
  approved: 0,
  merged: 0,
  failed: 1,
  running: 1,
  needs_work: 2,
  rejected: 2,
  closed: 2,
  waiting: 3,
};

/** The hold may be decided on the page while the terminal asks. If Temporal cannot say, the question stays open. */
async function isDecidedElsewhere(task: TaskHandle, after: number, signal: AbortSignal): Promise<boolean> {
  try {
    for await (const event of task.events({ after, signal }))
      if (event.type === 'task.ended' || (event.type === 'decision.accepted' && event.hold)) return true;
  } catch {
    if (!signal.aborted) await once(signal, 'abort');
  }
  return false;
}

/** Follows a task and, on a terminal, asks its assignee for each decision. */
export async function watchTask(task: TaskHandle, options: CommonOptions, afterSeq = 0): Promise<void> {
  // Status 0 means approved, so a command that is cut short must not exit with it.
  process.exitCode = EXIT_STATUS.running;
  const by = await whoAmI(options);
  const out = progressStream();
  let state = await printUntilEndOrHold(task, afterSeq);
  let told = 0;
  while (onTerminal() && state.hold && isAmong(state.hold.assignees, by)) {
    const { hold } = state;
    if (told !== hold.number) out.write(`\n${describeTask(state)}\n`);
    told = hold.number;
    const asking = new AbortController();
    const elsewhere = isDecidedElsewhere(task, state.seq, asking.signal).finally(() => asking.abort());
    const showDiff = async (): Promise<void> => {
      out.write(await (await import('./diff-text.js')).diffText(options, state.baseCommit ?? '', hold.commit));
    };
    const answer = await askDecision(state, showDiff, asking.signal).finally(() => asking.abort());
    if (!answer) {
      if (!(await elsewhere)) break;
      state = await printUntilEndOrHold(task, state.seq);
      continue;
    }
    // The decision causes work, which mere watching did not.
    await findEndpoint({ ...options, causesWork: true }).catch((error: Error) => notice(error.message));
    const receipt = await task.decide(answer.signal, {
      by,
      hold: hold.number,
      ...answer.fields,
    } as DecisionPayload<'resume'>);
    if (receipt.status === 'pending') {
      notice(describeReceipt(receipt));
      break;
    }
    state = await printUntilEndOrHold(task, state.seq);
  }

  process.exitCode = EXIT_STATUS[state.status];
  if (state.status === 'failed') notice(`error: ${state.outcome}`);
  // A task that never started has no account beyond its error.
  const hasAccount = state.commit !== null && state.hold?.number !== told;
  if (options.json || hasAccount) print(state, () => `\n${describeTask(state)}`);
}
