import { outsideAddress } from '../../client/connection.js';
import { daemonLog } from '../../project/embedded-record.js';
import { findProject } from '../../project/project.js';
import { ensureEmbedded, stopEmbedded } from '../../worker/embedded/control.js';
import type { Action } from '../options.js';
import { notice, print } from '../output.js';

export const up: Action = async ({ config }) => {
  const outside = outsideAddress();
  if (outside)
    throw new Error(
      `Temporal's address is set to ${outside}, so the embedded server would not be used. Unset it, or run: lastword worker`,
    );
  const project = findProject(config);
  const embedded = await ensureEmbedded(project, notice);
  const log = daemonLog(project.stateDir);
  print({ ...embedded, stateDir: project.stateDir, log }, () =>
    [
      `Temporal:     ${embedded.address}`,
      `Temporal UI:  ${embedded.uiUrl}`,
      `Task queue:   ${embedded.taskQueue}`,
      `Worker's log: ${log}`,
    ].join('\n'),
  );
};

export const down: Action = async ({ config }) => {
  const stopped = await stopEmbedded(findProject(config));
  print({ stopped }, () =>
    stopped ? 'Stopped the embedded server and its worker. Open tasks go on at the next start.' : 'Nothing is running.',
  );
};
