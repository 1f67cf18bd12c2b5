// A link signs a browser in with a ticket, never with the key, since links stay in logs and histories.
import { derive, isSame } from './key.js';

/** Time for a reload, or for a browser that looks ahead. */
const AFTER_FIRST_USE_MS = 10_000;

export function newTicket(key: string, expiresAtMs: number): string {
  const expiry = expiresAtMs.toString(36);
  return `${expiry}.${derive(key, `ticket ${expiry}`)}`;
}

/** Returns the judge of this key's tickets. One that it accepts is used up. */
export function ticketCollector(key: string): (ticket: string) => boolean {
  const used = new Map<string, number>();
  return (ticket) => {
    const expiresAtMs = Number.parseInt(ticket, 36);
    const now = Date.now();
    if (!isSame(ticket, newTicket(key, expiresAtMs)) || now > (used.get(ticket) ?? expiresAtMs)) return false;
    if (!used.has(ticket)) used.set(ticket, now + AFTER_FIRST_USE_MS);
    return true;
  };
}
