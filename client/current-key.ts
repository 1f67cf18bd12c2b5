import { InterceptingCall, type Interceptor, status } from '@grpc/grpc-js';
import { defaultGrpcRetryOptions, makeGrpcRetryInterceptor } from '@temporalio/client';

/**
 * Gives each try of a call the key of that moment. Temporal's own retries would repeat the one that
 * the call began with, which a server that has been restarted meanwhile refuses.
 */
export function withCurrentKey(apiKey: () => string): Interceptor[] {
  const { delayFunction, retryableDecider } = defaultGrpcRetryOptions();
  const retry = makeGrpcRetryInterceptor({
    delayFunction,
    retryableDecider: (attempt, result) =>
      retryableDecider(
        attempt,
        result.code === status.UNAUTHENTICATED ? { ...result, code: status.UNAVAILABLE } : result,
      ),
  });
  const sign: Interceptor = (options, nextCall) =>
    new InterceptingCall(nextCall(options), {
      start(metadata, _listener, next) {
        metadata.set('authorization', `Bearer ${apiKey()}`);
        next(metadata, {});
      },
    });
  return [retry, sign];
}
