import type { ActivityInterceptorsFactory } from '@temporalio/worker';
import { onAbort } from '../host/abort.js';

/**
 * Has each activity hear of `stop` as it does of its own cancellation. Temporal fixes a worker's drain
 * time when the worker is made, and has no way to end a drain early.
 */
export function cutShortBy(stop: AbortSignal): ActivityInterceptorsFactory {
  return (context) => ({
    inbound: {
      async execute(input, next) {
        const either = new AbortController();
        const forgets = [context.cancellationSignal, stop].map((signal) =>
          onAbort(signal, () => either.abort(signal.reason)),
        );
        Object.assign(context, { cancellationSignal: either.signal });
        try {
          return await next(input);
        } finally {
          for (const forget of forgets) forget();
        }
      },
    },
  });
}
