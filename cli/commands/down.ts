import { findProject } from '../../project/project.js';
import { stop } from '../../worker/embedded/stop.js';
import type { Action } from '../options.js';
import { print } from '../output.js';

export const down: Action = async ({ config }) => {
  const stopped = await stop(findProject(config));
  print({ stopped }, () =>
    stopped ? 'Stopped the embedded server and its worker. Open tasks go on at the next start.' : 'Nothing is running.',
  );
};
