import { createRequire } from 'node:module';
import { outsideAddress } from '../../client/connection.js';
import { daemonLog } from '../../project/embedded-record.js';
import { forPrograms, signInLink, uiLink } from '../../project/links.js';
import { findProject } from '../../project/project.js';
import { startAtLogin, stopStartingAtLogin } from '../../worker/embedded/at-login.js';
import type { Action } from '../options.js';
import { print } from '../output.js';
import { embeddedOf } from '../session.js';
import { whoAmI } from '../user.js';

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
  const service = atLogin && (await startAtLogin(project, createRequire(import.meta.url).resolve('#command')));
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
  await stopStartingAtLogin(findProject(config));
  print({ atLogin: false }, () => 'The embedded server will not start at login.');
}
