// This file imports nothing: what the interceptor shares with the workflow is frozen, which zod cannot bear.

/** The patch that every later run records first. Temporal indexes it as `TemporalChangeVersion`. */
export const FORMAT_2 = 'format-2';

/** The open tasks that 0.1 ran last. */
export const FORMAT_1_QUERY =
  'ExecutionStatus = "Running" AND LastwordStatus IS NOT NULL AND TemporalChangeVersion IS NULL';

/** Gives a waiting run its first live moment. The interceptor drops it, so no rules of any format hear of it. */
export const WAKE_SIGNAL = '__wake';
