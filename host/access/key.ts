import { createHash, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';

export const newKey = (): string => randomBytes(32).toString('base64url');

/** A secret for one purpose, which tells nothing of the key. */
export function derive(key: string, purpose: string): string {
  return createHmac('sha256', key).update(purpose).digest('base64url').slice(0, 32);
}

export function isSame(given: unknown, secret: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return typeof given === 'string' && timingSafeEqual(digest(given), digest(secret));
}

export function bearsKey(headers: { authorization?: string }, key: string): boolean {
  return isSame(headers.authorization, `Bearer ${key}`);
}
