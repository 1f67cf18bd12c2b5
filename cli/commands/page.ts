import { once } from 'node:events';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { writeAtomically } from '../../host/files.js';
import { readConfig } from '../../project/config/read.js';
import { forPrograms, signInLink, taskPath } from '../../project/links.js';
import { findProject } from '../../project/project.js';
import { makeStateDir } from '../../project/state-directory.js';
import type { Action, CommonOptions } from '../options.js';
import { notice, print } from '../output.js';
import { findEndpoint, withLastword } from '../session.js';
import { lookForSettings } from '../settings.js';
import { whoAmI } from '../user.js';

interface ServeOptions {
  host: string;
  port: number;
}

const FILE_LINK_MS = 60_000;

/** Where a page is and, if links sign in there, the key for them. */
interface PageAccess {
  webUrl: string;
  numeric?: { webUrl: string };
  apiKey?: string;
}

async function linkTo(options: CommonOptions, page: PageAccess, path = '/', lifeMs?: number): Promise<string> {
  const { webUrl, apiKey } = options.json ? forPrograms(page) : page;
  return apiKey ? signInLink({ webUrl, apiKey }, await whoAmI(options), path, lifeMs) : `${webUrl}${path}`;
}

export const open: Action<{ browser: boolean }> = async (options, id) => {
  const path = id ? taskPath(id) : '/';
  const show = async (page: PageAccess): Promise<void> => {
    const link = await linkTo(options, page, path);
    print({ webUrl: link }, () => link);
    if (!options.browser || options.json) return;
    await openBrowser(page.apiKey ? await behindFile(options, await linkTo(options, page, path, FILE_LINK_MS)) : link);
  };
  // So that a task that does not exist is an error here, and not in the browser.
  if (id) await withLastword(options, (lastword) => lastword.task(id).progress());
  const { embedded } = await findEndpoint(options);
  if (embedded) {
    // The page's own process could only say this in its log.
    readConfig(findProject(options.config).configPath);
    return await show(embedded);
  }
  const webUrl = lookForSettings(options)?.web.url;
  if (webUrl) return await show({ webUrl });
  notice('With an outside Temporal and no web.url, this command serves the page itself. Stop it with Ctrl-C.');
  await serveUntilStopped(options, { host: '127.0.0.1', port: 0 }, show);
};

/** Any user of the machine can read a browser's arguments, so it is given a private file that leads on to the link. */
async function behindFile({ config }: CommonOptions, link: string): Promise<string> {
  const { stateDir } = findProject(config);
  const file = join(stateDir, 'open.html');
  makeStateDir(stateDir);
  const page = `<!doctype html><title>lastword</title><meta http-equiv="refresh" content="0;url=${link.replaceAll('&', '&amp;')}">`;
  await writeAtomically(file, page, 0o600);
  return pathToFileURL(file).href;
}

async function openBrowser(target: string): Promise<void> {
  const { default: launch } = await import('open');
  await launch(target).catch(() => notice('No browser could be started. Open the link yourself.'));
}

export const serve: Action<ServeOptions> = (options) =>
  serveUntilStopped(options, options, async ({ listening, ...page }) => {
    const link = await linkTo(options, page);
    print({ listening, webUrl: link }, () => `Listening on ${listening}\nPage: ${link}`);
  });

async function serveUntilStopped(
  options: CommonOptions,
  { host, port }: ServeOptions,
  onReady: (page: PageAccess & { listening: string }) => Promise<void>,
): Promise<void> {
  const project = findProject(options.config);
  const [{ taskQueue = '', embedded }, web] = await Promise.all([findEndpoint(options), import('../../web/serve.js')]);
  const served = await web.serve({ project, taskQueue, address: embedded?.address, host, port });
  const listeners = new AbortController();
  const stopped = Promise.any(['SIGTERM', 'SIGINT'].map((name) => once(process, name, { signal: listeners.signal })));
  try {
    await Promise.all([onReady(served), stopped]);
  } finally {
    // A second signal ends it at once.
    listeners.abort();
    await served.close();
  }
  // Git's helpers would keep it alive.
  process.exit();
}
