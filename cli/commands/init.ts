import { initProject } from '../../project/init.js';
import type { Action } from '../options.js';
import { print } from '../output.js';

export const init: Action = async ({ config }) => {
  const written = initProject(config);
  const { path, setup, checks, worker, reviewer } = written;
  print(written, () =>
    [
      `Wrote ${path}`,
      `  setup:   ${setup ?? 'none'}`,
      `  checks:  ${checks.join(', ') || 'none found; add your test command'}`,
      `  agents:  ${worker} works, ${reviewer} reviews`,
      'See that all is in place with: lastword doctor',
      'Then start a task with:        lastword run "add a date filter"',
    ].join('\n'),
  );
};
