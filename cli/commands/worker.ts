import { findProject } from '../../project/project.js';
import { runWorker } from '../../worker/run-worker.js';
import type { Action } from '../options.js';
import { findEndpoint } from '../session.js';

export const worker: Action<{ metrics?: string }> = async (options) => {
  const { configPath } = findProject(options.config);
  const { taskQueue, embedded } = await findEndpoint(options);
  await runWorker({ config: configPath, metrics: options.metrics, taskQueue, address: embedded?.address });
};
