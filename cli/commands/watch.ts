import type { Action } from '../options.js';
import { withLastword } from '../session.js';
import { watchTask } from '../watch-task.js';

export const watch: Action = (options, id) =>
  withLastword(options, (lastword) => watchTask(lastword.task(id), options));
