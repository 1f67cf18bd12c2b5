import type { TaskEvent } from '../../client/index.js';
import { describeEvent } from '../describe-event.js';
import { untilEndOrHold } from '../follow.js';
import type { Action } from '../options.js';
import { print } from '../output.js';
import { withLastword } from '../session.js';

function printEvent(event: TaskEvent): void {
  print(
    event,
    () =>
      `${String(event.seq).padStart(4)}  ${event.at.slice(0, 19)}Z  ${describeEvent(event).replaceAll('\n', `\n${' '.repeat(28)}`)}`,
  );
}

export const events: Action<{ after?: number; follow?: boolean }> = (options, id) =>
  withLastword(options, async (lastword) => {
    const task = lastword.task(id);
    const { after = 0, follow } = options;
    if (follow) for await (const event of task.events({ after })) printEvent(event);
    else await untilEndOrHold(task, after, printEvent);
  });
