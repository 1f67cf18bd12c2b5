import type { ServerAccess } from '../client/embedded.js';
import { newTicket } from '../host/access/tickets.js';
import { runningServer } from './embedded-record.js';
import type { Settings } from './settings.js';

const ON_TERMINAL_MS = 12 * 3600 * 1000;
/** Output that goes elsewhere may stay in a log. */
const ELSEWHERE_MS = 10 * 60 * 1000;

export const taskPath = (taskId: string): string => `/tasks/${taskId}`;
export const workflowPath = (taskId: string, namespace = 'default'): string =>
  `/namespaces/${encodeURIComponent(namespace)}/workflows/${taskId}`;

/** A task's page on the team's server, if `web.url` names one. The link signs nobody in, so it can go anywhere. */
export function taskLink({ web }: Pick<Settings, 'web'>, taskId: string): string | undefined {
  return web.url && `${web.url}${taskPath(taskId)}`;
}

/** The same or else, for the person at this machine, its page on the embedded server. */
export function notificationLink(settings: Pick<Settings, 'web' | 'stateDir'>, taskId: string): string | undefined {
  const embedded = runningServer(settings.stateDir)?.access.webUrl;
  return taskLink(settings, taskId) ?? (embedded && `${embedded}${taskPath(taskId)}`);
}

/** Links in JSON are for programs, which may not resolve a name under `localhost` as browsers do. */
export function forPrograms<Access extends { numeric?: object }>({
  numeric,
  ...access
}: Access): Omit<Access, 'numeric'> {
  return { ...access, ...numeric };
}

// The links below sign one browser in. They are for the eyes of the key's holder only.

const printedLifeMs = (): number => (process.stdout.isTTY ? ON_TERMINAL_MS : ELSEWHERE_MS);

export function uiLink(
  { uiUrl, apiKey }: Pick<ServerAccess, 'uiUrl' | 'apiKey'>,
  path = '/',
  lifeMs = printedLifeMs(),
): string {
  return `${uiUrl}${path}?ticket=${newTicket(apiKey, Date.now() + lifeMs)}`;
}

export const signInPurpose = (user: string): string => `page ticket ${user}`;

/** The ticket is in the fragment, which no server or proxy is sent. */
export function signInLink(
  { webUrl, apiKey }: Pick<ServerAccess, 'webUrl' | 'apiKey'>,
  user: string,
  path = '/',
  lifeMs = printedLifeMs(),
): string {
  const ticket = newTicket(apiKey, Date.now() + lifeMs, signInPurpose(user.trim()));
  return `${webUrl}${path}#${new URLSearchParams({ user: user.trim(), ticket })}`;
}
