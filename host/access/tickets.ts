// A link signs a browser in with a ticket, never with the key, since links stay in logs and histories.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { derive, isSame } from './key.js';

/** Time for a reload, or for a browser that looks ahead. */
const AFTER_FIRST_USE_MS = 10_000;

/** It is good for that `purpose` alone. */
export function newTicket(key: string, expiresAtMs: number, purpose = 'ticket'): string {
  const expiry = expiresAtMs.toString(36);
  return `${expiry}.${derive(key, `${purpose} ${expiry}`)}`;
}

const expiryOf = (ticket: string): number => Number.parseInt(ticket, 36);

/** Until when each ticket that has been used is still good. It must last as long as the key. */
export interface UsedTickets {
  get(ticket: string): number | undefined;
  set(ticket: string, untilMs: number): void;
}

/** A file for each, until it has expired. */
export function usedTicketsIn(dir: string): UsedTickets {
  return {
    get: (ticket) => (existsSync(join(dir, ticket)) ? Number(readFileSync(join(dir, ticket), 'utf8')) : undefined),
    set(ticket, untilMs) {
      mkdirSync(dir, { recursive: true, mode: 0o700 });
      for (const old of readdirSync(dir)) if (expiryOf(old) < Date.now()) rmSync(join(dir, old), { force: true });
      writeFileSync(join(dir, ticket), String(untilMs));
    },
  };
}

/** Returns a judge of tickets. One that it accepts is used up. */
export function ticketCollector(
  used: UsedTickets = new Map(),
): (key: string, ticket: string, purpose?: string) => boolean {
  return (key, ticket, purpose) => {
    const expiresAtMs = expiryOf(ticket);
    const now = Date.now();
    if (!isSame(ticket, newTicket(key, expiresAtMs, purpose)) || !(now <= (used.get(ticket) ?? expiresAtMs)))
      return false;
    if (used.get(ticket) === undefined) used.set(ticket, now + AFTER_FIRST_USE_MS);
    return true;
  };
}
