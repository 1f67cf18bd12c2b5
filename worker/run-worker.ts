import { connectWorker } from './connection.js';
import { createWorker } from './create-worker.js';
import { drainOnSignal, installRuntime } from './runtime.js';

export interface RunOptions {
  config: string;
  taskQueue?: string;
  /** The embedded server's. Default: Temporal's usual settings. */
  address?: string;
  metrics?: string;
}

/** Runs a worker as the whole of this process, until it is told to stop. */
export async function runWorker({ config, taskQueue, address, metrics }: RunOptions): Promise<void> {
  const { logger } = installRuntime({ metrics });
  const { connection, close } = address ? await connectWorker({ address }) : {};
  try {
    const worker = await createWorker({ config, taskQueue, connection, namespace: connection && 'default' });
    drainOnSignal(() => {
      logger.info('Draining: running agents may finish, and a second signal stops them now');
      worker.shutdown();
    });
    logger.info('Worker ready', { taskQueue: worker.taskQueue });
    await worker.run();
  } finally {
    await close?.();
  }
}
