import { fileURLToPath } from 'node:url';
import { outsideAddress } from '../../client/connection.js';
import { daemonLog } from '../../project/embedded-record.js';
import { findProject } from '../../project/project.js';
import type { Action } from '../options.js';
import { print } from '../output.js';
import { embeddedOf } from '../session.js';
import { uiLink } from '../ui-link.js';

export const up: Action<{ atLogin?: boolean }> = async ({ config, atLogin }) => {
  if (atLogin === false) return await undoAtLogin(config);
  const outside = outsideAddress();
  if (outside)
    throw new Error(
      `Temporal's address is set to ${outside}, so the embedded server would not be used. Unset it, or run: lastword worker`,
    );
  const project = findProject(config);
  const embedded = await embeddedOf(project, { causesWork: true });
  const main = fileURLToPath(new URL('../main.js', import.meta.url));
  const service = atLogin && (await (await import('../../worker/embedded/at-login.js')).startAtLogin(project, main));
  const [uiUrl, log] = [uiLink(embedded), daemonLog(project.stateDir)];
  print({ ...embedded, uiUrl, stateDir: project.stateDir, log, atLogin: service }, () =>
    [
      `Temporal:     ${embedded.address}`,
      `Temporal UI:  ${uiUrl}`,
      `Task queue:   ${embedded.taskQueue}`,
      `Worker's log: ${log}`,
      ...(service ? [`At login:     ${service} (with this PATH, and the variables of your login profile)`] : []),
    ].join('\n'),
  );
};

async function undoAtLogin(config?: string): Promise<void> {
  await (await import('../../worker/embedded/at-login.js')).stopStartingAtLogin(findProject(config));
  print({ atLogin: false }, () => 'The embedded server will not start at login.');
}

export const down: Action = async ({ config }) => {
  const stopped = await (await import('../../worker/embedded/stop.js')).stop(findProject(config));
  print({ stopped }, () =>
    stopped ? 'Stopped the embedded server and its worker. Open tasks go on at the next start.' : 'Nothing is running.',
  );
};
