import { fileURLToPath } from 'node:url';
import { outsideAddress } from '../../client/connection.js';
import { daemonLog } from '../../project/embedded-record.js';
import { forPrograms, signInLink, uiLink } from '../../project/links.js';
import { findProject } from '../../project/project.js';
import type { Action } from '../options.js';
import { print } from '../output.js';
import { embeddedOf, whoAmI } from '../session.js';

export const up: Action<{ atLogin?: boolean }> = async (options) => {
  const { config, atLogin } = options;
  if (atLogin === false) return await undoAtLogin(config);
  const outside = outsideAddress();
  if (outside)
    throw new Error(
      `Temporal's address is set to ${outside}, so the embedded server would not be used. Unset it, or run: lastword worker`,
    );
  const project = findProject(config);
  const [embedded, user] = await Promise.all([embeddedOf(project, { causesWork: true }), whoAmI(options)]);
  const main = fileURLToPath(new URL('../main.js', import.meta.url));
  const service = atLogin && (await (await import('../../worker/embedded/at-login.js')).startAtLogin(project, main));
  const access = options.json ? forPrograms(embedded) : embedded;
  const [webUrl, uiUrl, log] = [signInLink(access, user), uiLink(access), daemonLog(project.stateDir)];
  print({ ...access, webUrl, uiUrl, stateDir: project.stateDir, log, atLogin: service }, () =>
    [
      `Page:         ${webUrl}`,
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
