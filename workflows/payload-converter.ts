import { defaultPayloadConverter, type PayloadConverter } from '@temporalio/common';

/** A payload that is not JSON would hang the workflow before any handler ran. Here it arrives as nothing, and is refused. */
export const payloadConverter: PayloadConverter = {
  toPayload: (value) => defaultPayloadConverter.toPayload(value),
  fromPayload<T>(payload: Parameters<PayloadConverter['fromPayload']>[0]): T {
    try {
      return defaultPayloadConverter.fromPayload(payload);
    } catch {
      return undefined as T;
    }
  },
};
