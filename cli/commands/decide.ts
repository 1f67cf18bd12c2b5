import type { DecisionName, DecisionPayload, TaskHandle } from '../../client/index.js';
import { refuseInsideAgent } from '../../client/task.js';
import { isReopening, namesHold } from '../../contract/index.js';
import { commandOf } from '../../text/index.js';
import { describeReceipt, describeTask } from '../describe.js';
import { specOf } from '../given-text.js';
import type { Action } from '../options.js';
import { notice, print } from '../output.js';
import { ask, onTerminal } from '../questions.js';
import { withLastword } from '../session.js';
import { whoAmI } from '../user.js';

interface DecideOptions {
  message?: string;
  hold?: number;
  commit?: string;
  to?: string;
  merged?: boolean;
  spec?: string;
}

const NEEDS_MESSAGE: Partial<Record<DecisionName, string>> = {
  requestChanges: 'what to change',
  rescope: 'the new request',
  comment: 'what the agents should know',
  reopen: 'what to change',
};

const NOTHING_FOLLOWS: DecisionName[] = ['reject', 'close', 'reassign'];

export function decide(signal: DecisionName): Action<DecideOptions> {
  const command = commandOf(signal);
  return async (options, id) => {
    refuseInsideAgent();
    const { message, commit, to, merged } = options;
    if (NEEDS_MESSAGE[signal] && !message?.trim())
      throw new Error(`${command} needs -m, with ${NEEDS_MESSAGE[signal]}`);

    // Git answers while the connection is made.
    const by = whoAmI(options);
    by.catch(() => {});
    await withLastword({ ...options, causesWork: true }, async (lastword) => {
      const task = lastword.task(id);
      const hold = namesHold(signal) ? (options.hold ?? (await holdToDecide(task, signal))) : undefined;
      // A person at a terminal wants to see it through.
      const before = isReopening(signal) && onTerminal() && !options.json ? await task.state() : undefined;
      const fields = {
        by: await by,
        hold,
        commit,
        to,
        merged,
        spec: specOf(options.spec),
        [signal === 'rescope' ? 'request' : 'comment']: message,
      };
      const given = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
      const receipt = await task.decide(signal, given as DecisionPayload<DecisionName>);
      if (receipt.status === 'refused') {
        process.exitCode = 1;
        notice(describeReceipt(receipt));
      }
      if (options.json || receipt.status !== 'refused') print(receipt, () => describeReceipt(receipt));
      if (receipt.status !== 'accepted' || !onTerminal() || options.json) return;
      if (before) await (await import('../watch-task.js')).watchTask(task, options, before.seq);
      else if (!NOTHING_FOLLOWS.includes(signal)) notice(`Follow it with: lastword watch ${id}`);
    });
  };
}

/** Nobody decides a hold that they have not seen: it is either named, or shown and confirmed. */
async function holdToDecide(task: TaskHandle, signal: DecisionName): Promise<number> {
  const command = commandOf(signal);
  const state = await task.state();
  const { hold } = state;
  if (!hold)
    throw new Error(`Nothing is held: the task ${task.id} is ${state.status}${state.now ? `. ${state.now}` : ''}`);
  // Going on after a pause judges nothing.
  if (signal === 'resume' && hold.reason === 'paused') return hold.number;
  if (!onTerminal())
    throw new Error(
      `--hold is required off a terminal. The open hold is ${hold.number}; see it with: lastword show ${task.id}`,
    );
  process.stderr.write(`${describeTask(state)}\n\n`);
  if (!/^y(es)?$/i.test(await ask(`${command} hold ${hold.number}? [y/N] `))) throw new Error('Nothing was sent');
  return hold.number;
}
