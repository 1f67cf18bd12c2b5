import { validate } from '../client/errors.js';
import type { Filter } from '../client/index.js';
import { durationMs, durationSchema } from '../contract/index.js';

export type FilterOptions = Omit<Filter, 'since'> & { since?: string };

export function filterOf({ status, phase, assignee, since }: FilterOptions): Filter {
  const sinceMs = since === undefined ? undefined : durationMs(validate(durationSchema, since, '--since'));
  return { status, phase, assignee, since: sinceMs === undefined ? undefined : new Date(Date.now() - sinceMs) };
}
