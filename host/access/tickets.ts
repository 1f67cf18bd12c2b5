// A link signs a browser in with a ticket, never with the key, since links stay in logs and histories.
import { derive, isSame } from './key.js';

/** Time for a reload, or for a browser that looks ahead. */
const AFTER_FIRST_USE_MS = 10_000;

/** It is good for that `purpose` alone. */
export function newTicket(key: string, expiresAtMs: number, purpose = 'ticket'): string {
  const expiry = expiresAtMs.toString(36);
  return `${expiry}.${derive(key, `${purpose} ${expiry}`)}`;
}

/** Returns a judge of tickets. One that it accepts is used up. */
export function ticketCollector(): (key: string, ticket: string, purpose?: string) => boolean {
  const used = new Map<string, number>();
  return (key, ticket, purpose) => {
    const expiresAtMs = Number.parseInt(ticket, 36);
    const now = Date.now();
    if (!isSame(ticket, newTicket(key, expiresAtMs, purpose)) || !(now <= (used.get(ticket) ?? expiresAtMs)))
      return false;
    if (!used.has(ticket)) used.set(ticket, now + AFTER_FIRST_USE_MS);
    return true;
  };
}
