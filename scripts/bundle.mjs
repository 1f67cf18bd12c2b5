import { resolve } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

/** The workflow's code as a worker loads it, from the compiled files in `dist`. */
export async function bundleWorkflows(dist, moreInterceptors = []) {
  const workflowsPath = resolve(dist, 'workflows/index.js');
  const { code } = await bundleWorkflowCode({
    workflowsPath,
    payloadConverterPath: resolve(dist, 'workflows/payload-converter.js'),
    workflowInterceptorModules: [resolve(dist, 'workflows/interceptors.js'), ...moreInterceptors],
    // The workflow's modules hold no state, so every task shares one copy: loading its own took 15 ms and 1.3 MB.
    // Temporal freezes what a shared module exports, which zod cannot bear, so they are joined into one that exports
    // only the workflow functions.
    preloadModules: [workflowsPath],
    webpackConfigHook: (config) => ({
      ...config,
      optimization: { ...config.optimization, concatenateModules: true },
      // Stack traces need only the positions. The sources were half of what a worker parsed as it started.
      devtool: 'inline-nosources-source-map',
    }),
    logger: new DefaultLogger('WARN'),
  });
  return code;
}
