import colors from 'picocolors';
import { LocalView, lookAt } from '../../activities/look-locally.js';
import type { TaskState } from '../../contract/index.js';
import { describeWait, indent, printable } from '../../text/index.js';
import { describeTask } from '../describe.js';
import { linksTo } from '../links.js';
import type { Action } from '../options.js';
import { print } from '../output.js';
import { withLastword } from '../session.js';
import { lookForSettings } from '../settings.js';
import { whoAmI } from '../user.js';

export const show: Action = (options, id) =>
  withLastword(options, async (lastword, { embedded }) => {
    const task = lastword.task(id);
    const settings = lookForSettings(options);
    const look = (last: TaskState) =>
      lookAt(last, () => LocalView.open(settings, { fetch: last.status === 'approved' }));
    const [{ state, reachedBase }, undelivered, waitingFor, user] = await Promise.all([
      task.state().then(look),
      task.undelivered(),
      task.waitingFor(),
      options.json ? '' : whoAmI(options),
    ]);
    const lines = undelivered.map(
      ({ event, target, error, retrying }) =>
        `${event} to ${target}: ${error} (${retrying ? 'still trying' : 'given up'})`,
    );
    print({ ...state, undelivered, waitingFor, reachedBase: state.status === 'merged' || reachedBase }, () =>
      [
        describeTask(waitingFor ? { ...state, now: `It is ${describeWait(waitingFor)}` } : state),
        reachedBase !== null && describeReach(state, reachedBase),
        lines.length > 0 && `${colors.bold('Notifications not delivered')}\n${indent(printable(lines.join('\n')))}`,
        linksTo(id, user, settings, embedded).join('\n'),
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
