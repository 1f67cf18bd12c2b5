import colors from 'picocolors';
import type { TaskState } from '../../contract/index.js';
import { describeWait, indent, printable } from '../../text/index.js';
import { describeTask } from '../account.js';
import { localViewOf } from '../local-view.js';
import type { Action } from '../options.js';
import { print } from '../output.js';
import { linksTo, withLastword } from '../session.js';

export const show: Action = (options, id) =>
  withLastword(options, async (lastword, endpoint) => {
    const task = lastword.task(id);
    const [last, undelivered, waitingFor, links] = await Promise.all([
      task.state(),
      task.undelivered(),
      task.waitingFor(),
      options.json ? [] : linksTo(options, endpoint, id),
    ]);
    const isApproved = last.status === 'approved' && last.change.files > 0;
    const view = isApproved || last.hold ? await localViewOf(options, isApproved) : undefined;
    const reachedBase = last.status === 'merged' || (isApproved && view ? await view.hasReachedBase(last) : null);
    const state = view && !reachedBase ? await view.refresh(last) : last;
    const lines = undelivered.map(
      ({ event, target, error, retrying }) =>
        `${event} to ${target}: ${error} (${retrying ? 'still trying' : 'given up'})`,
    );
    print({ ...state, undelivered, waitingFor, reachedBase }, () =>
      [
        describeTask(waitingFor ? { ...state, now: `It is ${describeWait(waitingFor)}` } : state),
        isApproved && reachedBase !== null && describeReach(state, reachedBase),
        lines.length > 0 && `${colors.bold('Notifications not delivered')}\n${indent(printable(lines.join('\n')))}`,
        links.join('\n'),
      ]
        .filter(Boolean)
        .join('\n\n'),
    );
  });

function describeReach({ id, baseBranch }: TaskState, reached: boolean): string {
  const base = printable(baseBranch ?? '');
  return reached
    ? `It has been merged into ${base}. To record that and remove its branch: lastword land ${id}`
    : `It is not merged into ${base} yet.`;
}
