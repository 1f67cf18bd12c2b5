import { isGrpcServiceError } from '@temporalio/client';
import type { z } from 'zod';
import { describeIssues, messageOf } from '../text/index.js';

/** Every error that the client raises itself. */
export class LastwordError extends Error {
  override get name(): string {
    return this.constructor.name;
  }
}

/** An id, input or decision broke a rule. The message names the field. Nothing was sent. */
export class InvalidInputError extends LastwordError {}

export class TaskNotFoundError extends LastwordError {
  constructor(readonly taskId: string) {
    super(`There is no task "${taskId}"`);
  }
}

/** The id belongs to a task with another input, or on another queue. */
export class TaskConflictError extends LastwordError {
  constructor(readonly taskId: string) {
    super(`The task "${taskId}" already exists, with another input. Choose another id.`);
  }
}

/** The workflow has no result: an operator terminated it, or it was started around the client with a bad input. */
export class TaskAbortedError extends LastwordError {}

/** An open task's state lives in a worker, and none answered in time. */
export class NoWorkerError extends LastwordError {
  constructor(readonly taskId: string) {
    super(`No worker answered for the task "${taskId}". Start one with: lastword worker`);
  }
}

/** Temporal could not be reached, or refused the call. */
export class TemporalError extends LastwordError {}

/** An agent or a check tried to make a person's decision. */
export class InsideAgentError extends LastwordError {
  constructor() {
    super('Decisions are for people: they cannot be sent from inside an agent or a check');
  }
}

export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, field = ''): z.infer<Schema> {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new InvalidInputError(`${field && `${field}: `}${describeIssues(parsed.error)}`);
  return parsed.data;
}

export function grpcCauseOf(error: unknown): { code: number; details: string } | undefined {
  if (isGrpcServiceError(error)) return error;
  return error instanceof Error && error.cause ? grpcCauseOf(error.cause) : undefined;
}

export function rethrowTyped(error: unknown): never {
  if (error instanceof LastwordError) throw error;
  const details = grpcCauseOf(error)?.details ?? messageOf(error);
  const hint = /Lastword\w+.* search attribute/.test(details)
    ? '. A worker registers it. Start one with: lastword worker'
    : '';
  throw new TemporalError(`Temporal: ${details}${hint}`, { cause: error });
}
