import type { ServerAccess } from '../client/embedded.js';
import { newTicket } from '../worker/embedded/gate/tickets.js';

const ON_TERMINAL_MS = 12 * 3600 * 1000;
/** Output that goes elsewhere may stay in a log. */
const ELSEWHERE_MS = 10 * 60 * 1000;

/** A link that signs one browser in to the embedded server's UI. It is for the command's own output only. */
export function uiLink({ uiUrl, apiKey }: ServerAccess, path = '/'): string {
  const lifeMs = process.stdout.isTTY ? ON_TERMINAL_MS : ELSEWHERE_MS;
  return `${uiUrl}${path}?ticket=${newTicket(apiKey, Date.now() + lifeMs)}`;
}
