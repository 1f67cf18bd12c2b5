import { Client, Connection, defaultGrpcRetryOptions, makeGrpcRetryInterceptor } from '@temporalio/client';
import { messageOf } from '../text/index.js';
import { failOnceClosed } from './closing.js';
import {
  type ConnectionSettings,
  cannotReach,
  connectionSettings,
  type GivenConnection,
  isLoopback,
} from './connection.js';
import { withCurrentKey } from './current-key.js';
import { grpcCauseOf, TemporalError } from './errors.js';

export const DEFAULT_TIMEOUT_MS = 5000;

export interface ClientOptions extends GivenConnection {
  /** How long to wait for the connection, and for a worker to answer a query or judge a decision. Default: 5000. */
  timeoutMs?: number;
}

/** Temporal's own client, on a connection that the caller closes. */
export async function openClient({ timeoutMs = DEFAULT_TIMEOUT_MS, ...given }: ClientOptions = {}): Promise<Client> {
  let settings: ConnectionSettings | undefined;
  try {
    settings = connectionSettings(given);
    const channelArgs = isLoopback(settings.options.address) ? { 'grpc.enable_http_proxy': 0 } : {};
    const retries = settings.embedded
      ? withCurrentKey(settings.embedded.apiKey)
      : [makeGrpcRetryInterceptor(defaultGrpcRetryOptions())];
    const connection = await Connection.connect({
      ...settings.options,
      interceptors: [...retries, failOnceClosed],
      channelArgs,
      connectTimeout: timeoutMs,
    });
    return new Client({ connection, namespace: settings.namespace });
  } catch (cause) {
    const why = grpcCauseOf(cause)?.details ?? messageOf(cause);
    throw new TemporalError(settings ? cannotReach(settings, why) : why, { cause });
  }
}
