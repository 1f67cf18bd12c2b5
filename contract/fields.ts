import { type Duration, msToNumber } from '@temporalio/common';
import { z } from 'zod';
import { jsonBytes } from './size.js';

/** The id also names a branch and a folder, so it keeps to what is safe in both. */
export const taskIdSchema = z
  .string()
  .regex(
    /^(?!.*\.\.)(?!.*\.(lock)?$)[A-Za-z0-9][A-Za-z0-9._-]{0,99}$/,
    'must be 1 to 100 letters, digits, "-", "_" or ".", start with a letter or digit, and make a valid git branch name',
  );

// Spelled as ranges, since these patterns go into the JSON Schemas, and Python has no \p{Cc}.
const CONTROL = '\\x00-\\x1f\\x7f-\\x9f';

export const lineSchema = z
  .string()
  .trim()
  .min(1, 'must not be empty')
  .regex(new RegExp(`^[^${CONTROL}]*$`), 'must not hold control characters');

export const globSchema = lineSchema.regex(/^[^!]/, 'cannot be negated');

export const userIdSchema = lineSchema.max(254);

export function sameUser(a: string, b: string): boolean {
  return foldUser(a) === foldUser(b);
}

export function foldUser(id: string): string {
  return id.trim().normalize('NFC').toLowerCase();
}

export const agentNameSchema = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, 'must be the name of an agent: up to 64 letters, digits, "-", "_" or "."');

export const revisionSchema = lineSchema.max(255).regex(/^[^-\s]\S*$/, 'must be a branch, tag or commit');

const DURATION_RULE = 'must be a duration with a unit, such as 90s, 30m, 24h or 7d';
const YEAR_MS = 366 * 24 * 3600 * 1000;

export const durationSchema = z
  .string(DURATION_RULE)
  .trim()
  .toLowerCase()
  .regex(/^\d{1,9}(\.\d{1,9})? ?(ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)$/, {
    message: DURATION_RULE,
    abort: true,
  })
  .refine((text) => durationMs(text) >= 1 && durationMs(text) <= YEAR_MS, 'must be between 1ms and a year');

export function durationMs(duration: string): number {
  return Math.round(msToNumber(duration as Duration));
}

export function sizeRule(maxBytes: number): string {
  return `must be at most ${maxBytes / 1024} KB`;
}

export function textSchema(maxBytes: number): z.ZodString {
  return z
    .string()
    .max(maxBytes, { message: sizeRule(maxBytes), abort: true })
    .trim()
    .refine((text) => jsonBytes(text) <= maxBytes, sizeRule(maxBytes));
}

/** One of `values`, in any letter case. */
export function wordSchema<const T extends readonly [string, ...string[]]>(values: T): z.ZodType<T[number], T[number]> {
  const fold = (value: T[number]): unknown => (typeof value === 'string' ? value.trim().toLowerCase() : value);
  return z.preprocess(fold, z.enum(values));
}
