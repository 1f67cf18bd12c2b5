import { NativeConnection } from '@temporalio/worker';
import { cannotReach, connectionSettings, type GivenConnection } from '../client/connection.js';
import { messageOf } from '../text/index.js';

const RENEW_KEY_MS = 500;

export interface WorkerConnection {
  connection: NativeConnection;
  close(): Promise<void>;
}

export async function connectWorker(given: GivenConnection = {}): Promise<WorkerConnection> {
  const settings = connectionSettings(given);
  const { options, embedded } = settings;
  let apiKey = embedded?.apiKey() ?? options.apiKey;
  const connection = await NativeConnection.connect({ ...options, apiKey }).catch((error: unknown) => {
    throw new Error(cannotReach(settings, messageOf(error)));
  });
  // The embedded server has a new key after each start.
  const renewKey = (): void => {
    const current = embedded?.apiKey();
    if (!current || current === apiKey) return;
    apiKey = current;
    void connection.setApiKey(current);
  };
  const renewing = embedded && setInterval(renewKey, RENEW_KEY_MS).unref();
  return {
    connection,
    close() {
      clearInterval(renewing);
      return connection.close();
    },
  };
}
