import type { Failure } from '../../contract/index.js';
import { MissingProgramError } from '../../host/programs.js';
import { NoSandboxError } from '../../host/sandbox/confinement.js';
import { messageOf } from '../../text/index.js';

/** An agent could not run. Any other error that an agent throws counts as `transient`. */
export class AgentError extends Error {
  constructor(
    readonly kind: Failure['kind'],
    message: string,
    readonly resetsAt?: Date,
  ) {
    super(message);
  }
}

/** Throw this from a function agent to move to its fallback or, with none, to wait (until `resetsAt`, if given). */
export class RateLimitError extends AgentError {
  constructor(message = 'rate limited', { resetsAt }: { resetsAt?: Date } = {}) {
    super('rate_limit', message, resetsAt);
  }
}

export function kindOfHttpStatus(status: number | null | undefined): Failure['kind'] {
  if (status === 429) return 'rate_limit';
  return status && status >= 400 && status < 500 && status !== 408 && status !== 409 ? 'permanent' : 'transient';
}

export function asAgentError(error: unknown): AgentError {
  if (error instanceof AgentError) return error;
  return new AgentError(
    error instanceof MissingProgramError || error instanceof NoSandboxError ? 'permanent' : 'transient',
    messageOf(error),
  );
}
