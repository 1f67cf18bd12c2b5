import colors from 'picocolors';
import { describeWait, indent, printable } from '../../text/index.js';
import { describeTask } from '../account.js';
import type { Action } from '../options.js';
import { print } from '../output.js';
import { linkTo, withLastword } from '../session.js';

export const show: Action = (options, id) =>
  withLastword(options, async (lastword, endpoint) => {
    const task = lastword.task(id);
    const [state, undelivered, waitingFor] = await Promise.all([task.state(), task.undelivered(), task.waitingFor()]);
    const lines = undelivered.map(
      ({ event, target, error, retrying }) =>
        `${event} to ${target}: ${error} (${retrying ? 'still trying' : 'given up'})`,
    );
    const link = linkTo(endpoint, id);
    print({ ...state, undelivered, waitingFor }, () =>
      [
        describeTask(state),
        waitingFor && `It is ${describeWait(waitingFor)}`,
        lines.length > 0 && `${colors.bold('Notifications not delivered')}\n${indent(printable(lines.join('\n')))}`,
        link && `Temporal UI: ${link}`,
      ]
        .filter(Boolean)
        .join('\n\n'),
    );
  });
