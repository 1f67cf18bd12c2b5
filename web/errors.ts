import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import {
  InvalidInputError,
  LastwordError,
  TaskAbortedError,
  TaskConflictError,
  TaskNotFoundError,
} from '../client/index.js';
import { messageOf } from '../text/index.js';
import { log } from './log.js';

export function refuse(status: ContentfulStatusCode, message: string): never {
  throw new HTTPException(status, { message });
}

const STATUSES = [
  [InvalidInputError, 400],
  [TaskNotFoundError, 404],
  [TaskConflictError, 409],
  [TaskAbortedError, 410],
  [LastwordError, 503],
] as const;

/** What a caller is told of an error. One that nobody expected may name a path or a secret, so it goes to the log. */
export function answerTo(error: unknown): { status: ContentfulStatusCode; error: string } {
  const status = error instanceof HTTPException ? error.status : STATUSES.find(([kind]) => error instanceof kind)?.[1];
  if (status) return { status, error: messageOf(error) };
  log('error', (error instanceof Error && error.stack) || messageOf(error));
  return { status: 500, error: "Something went wrong. The server's log says what." };
}
