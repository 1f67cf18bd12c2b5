import type { WorkflowInterceptorsFactory } from '@temporalio/workflow';

const RESERVED_PREFIX = '__temporal_';

/**
 * The server takes a signal of any name, but the SDK throws on one with its own prefix, and the task would hang for
 * good. Renamed, it is one more unknown signal, and is refused.
 */
export const interceptors: WorkflowInterceptorsFactory = () => ({
  internals: [
    {
      activate(input, next) {
        for (const { signalWorkflow: signal } of input.activation.jobs ?? []) {
          if (signal?.signalName?.startsWith(RESERVED_PREFIX)) signal.signalName = `(${signal.signalName})`;
        }
        next(input);
      },
    },
  ],
});
