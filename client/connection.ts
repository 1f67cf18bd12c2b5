import { resolve } from 'node:path';
import type { ConnectionOptions } from '@temporalio/client';
import { loadClientConfig, loadClientConnectConfig } from '@temporalio/envconfig';
import { messageOf } from '../text/words.js';
import { type EmbeddedServer, embeddedServerAt } from './embedded.js';

// The one place that decides how Temporal is reached, for the client, the worker and the commands.
// It loads no SDK, since `lastword up` needs none.

export interface GivenConnection {
  /** Default: `TEMPORAL_ADDRESS` or the profile's, else `localhost:7233`. */
  address?: string;
  /** Default: `TEMPORAL_NAMESPACE` or the profile's, else `default`. */
  namespace?: string;
  /** Default: that of your embedded server at the address, else `TEMPORAL_API_KEY` or the profile's. An empty one means none. */
  apiKey?: string;
  /** Default: the `TEMPORAL_TLS` variables or the profile's, else on with an API key. */
  tls?: ConnectionOptions['tls'];
}

export interface ConnectionSettings {
  namespace: string;
  /** Set if the address is that of this user's embedded server, whose key has to be asked for at each call. */
  embedded?: EmbeddedServer;
  /** For `Connection.connect` and `NativeConnection.connect` alike. */
  options: Pick<ConnectionOptions, 'tls' | 'metadata'> & { address: string; apiKey?: string };
}

/** What is given, over Temporal's usual variables and profiles. */
export function connectionSettings(given: GivenConnection = {}): ConnectionSettings {
  const { connectionOptions: usual, namespace } = usualSettings();
  const address = given.address ?? (usual.address || 'localhost:7233');
  const embedded = embeddedServerAt(address);
  // Settings that are meant for another server do not apply to the embedded one.
  if (embedded)
    return {
      namespace: given.namespace ?? 'default',
      embedded: given.apiKey === undefined ? embedded : undefined,
      options: { address: embedded.address, apiKey: given.apiKey || undefined, tls: given.tls ?? false },
    };
  return {
    namespace: given.namespace ?? namespace ?? 'default',
    options: {
      address,
      apiKey: (given.apiKey ?? usual.apiKey) || undefined,
      tls: given.tls ?? usual.tls,
      metadata: usual.metadata,
    },
  };
}

/** The address that the variables or the profile name. Without one, commands use the embedded server. */
export function outsideAddress(): string | undefined {
  return usualSettings().connectionOptions.address || undefined;
}

/** The files of the client keys that Temporal's profiles name. */
export function profileKeyFiles(): string[] {
  return Object.values(loadClientConfig({}).profiles).flatMap(({ tls }) =>
    tls?.clientKey && 'path' in tls.clientKey ? resolve(tls.clientKey.path) : [],
  );
}

export function cannotReach({ options }: ConnectionSettings, why: string): string {
  return `Cannot reach Temporal at ${options.address}: ${why}`;
}

function usualSettings(): ReturnType<typeof loadClientConnectConfig> {
  try {
    return loadClientConnectConfig();
  } catch (error) {
    throw new Error(`Cannot read Temporal's connection settings: ${messageOf(error)}`, { cause: error });
  }
}

/** No proxy can reach it. It takes a host, with or without its port. */
export function isLoopback(address: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/i.test(address);
}
