import { ApplicationFailure, WorkflowExecutionAlreadyStartedError } from '@temporalio/common';

/** Any other kind of error would leave the workflow hanging. */
export function invalidInput(message: string): ApplicationFailure {
  return ApplicationFailure.nonRetryable(message, 'InvalidInput');
}

/** For a child that may still be under way after an operator has reset its parent. */
export function ignoreAlreadyStarted(error: unknown): void {
  if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
}
