import { InterceptingCall, type Interceptor, Metadata, status } from '@grpc/grpc-js';
import { messageOf } from '../text/words.js';

/**
 * Goes below Temporal's retries. One that falls due after `close` would throw inside a timer, and so end the process.
 * This fails its call instead.
 */
export const failOnceClosed: Interceptor = (options, nextCall) => {
  try {
    return new InterceptingCall(nextCall(options));
  } catch (error) {
    const ignore = (): void => {};
    const cancelled = { code: status.CANCELLED, details: messageOf(error), metadata: new Metadata() };
    return new InterceptingCall({
      start: (_metadata, listener) =>
        void setImmediate(() => {
          // Temporal's retries expect what gRPC gives a failed call: an empty message, and then the status.
          listener?.onReceiveMessage?.(null);
          listener?.onReceiveStatus?.(cancelled);
        }),
      sendMessage: ignore,
      sendMessageWithContext: ignore,
      startRead: ignore,
      halfClose: ignore,
      cancelWithStatus: ignore,
      getPeer: () => 'unknown',
      getAuthContext: () => null,
    });
  }
};
