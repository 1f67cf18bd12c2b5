import colors from 'picocolors';
import { NoWorkerError, type TaskEvent, type TaskHandle, type TaskState } from '../client/index.js';
import { describeWait, indent, oneLine } from '../text/index.js';
import { describeEvent } from './describe-event.js';
import { notice, progressStream } from './output.js';

const PROGRESS_EVERY_MS = 1000;
const HEADINGS: TaskEvent['type'][] = ['task.started', 'phase', 'landing', 'hold.opened', 'task.ended'];

/** The task's events after `after`, until it ends or has caught up with an open hold. Returns the state that it stopped in. */
export async function untilEndOrHold(
  task: TaskHandle,
  after: number,
  onEvent: (event: TaskEvent) => void,
): Promise<TaskState> {
  const look = (): Promise<TaskState | undefined> =>
    task.state().catch((error: unknown) => {
      if (!(error instanceof NoWorkerError)) throw error;
      notice(`${error.message}\nWaiting for one.`);
      return undefined;
    });
  let state = await look();
  if (state?.hold && state.seq <= after) return state;
  for await (const event of task.events({ after })) {
    onEvent(event);
    while (event.type === 'hold.opened' && event.seq > (state?.seq ?? 0)) state = await look();
    if (state?.hold && event.seq >= state.seq) return state;
  }
  return await task.result();
}

/** Prints each round as it happens, and in between what the agents are doing. */
export async function printUntilEndOrHold(task: TaskHandle, after: number): Promise<TaskState> {
  const out = progressStream();
  const clear = out.isTTY ? '\r\x1b[K' : '';
  let shown = '';
  // An answer about progress may come after the last event.
  let following = true;
  const showProgress = async (): Promise<void> => {
    const [progress, wait] = await Promise.all([task.progress(), task.waitingFor()]);
    const line = wait ? describeWait(wait) : progress.map(({ who, doing }) => `${who}: ${doing}`).join(' | ');
    if (!line || line === shown || !following) return;
    shown = line;
    out.write(
      out.isTTY
        ? `${clear}  ${colors.dim(`… ${oneLine(line, Math.max(out.columns - 6, 20))}`)}`
        : `  … ${oneLine(line, 200)}\n`,
    );
  };
  const timer = setInterval(() => showProgress().catch(() => {}), PROGRESS_EVERY_MS);
  try {
    return await untilEndOrHold(task, after, (event) => {
      shown = '';
      out.write(`${clear}${HEADINGS.includes(event.type) ? describeEvent(event) : indent(describeEvent(event))}\n`);
    });
  } finally {
    following = false;
    clearInterval(timer);
    out.write(clear);
  }
}
