import type { TaskHandle } from '../../client/index.js';
import { diffText } from '../diff-text.js';
import type { Action } from '../options.js';
import { print } from '../output.js';
import { withLastword } from '../session.js';

interface Range {
  from: string;
  to: string;
}

export const diff: Action<{ round?: number }> = (options, id) =>
  withLastword(options, async (lastword) => {
    const task = lastword.task(id);
    const { from, to } = options.round === undefined ? await wholeChange(task) : await roundChange(task, options.round);
    const patch = await diffText(options, from, to);
    if (options.json) print({ from, to, patch: patch.toString() }, String);
    else process.stdout.write(patch);
  });

async function wholeChange(task: TaskHandle): Promise<Range> {
  const { baseCommit, commit } = await task.state();
  if (!baseCommit || !commit) throw new Error(`The task ${task.id} has no commit yet`);
  return { from: baseCommit, to: commit };
}

async function roundChange(task: TaskHandle, round: number): Promise<Range> {
  let range: Range | undefined;
  for await (const event of task.events({ follow: false })) {
    if (event.type === 'commit' && event.author === 'worker' && event.round === round)
      range = { from: event.previous, to: event.commit };
  }
  if (!range) throw new Error(`--round: the task ${task.id} has no finished round ${round}`);
  return range;
}
