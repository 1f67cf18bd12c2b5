import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { z } from 'zod';

rmSync('dist', { recursive: true, force: true });
execFileSync('node_modules/.bin/tsc', { stdio: 'inherit' });
chmodSync('dist/cli/main.js', 0o755);

// Bundling takes seconds, so it is done here and not when a worker starts.
const { code } = await bundleWorkflowCode({
  workflowsPath: resolve('dist/workflows/index.js'),
  payloadConverterPath: resolve('dist/workflows/payload-converter.js'),
  workflowInterceptorModules: [resolve('dist/workflows/interceptors.js')],
  // The workflow's modules hold no state, so every task shares one copy: loading its own took 15 ms and 1.3 MB.
  // Temporal freezes what a shared module exports, which zod cannot bear, so they are joined into one that exports
  // only the workflow functions.
  preloadModules: [resolve('dist/workflows/index.js')],
  webpackConfigHook: (config) => ({ ...config, optimization: { ...config.optimization, concatenateModules: true } }),
  logger: new DefaultLogger('WARN'),
});
writeFileSync('dist/workflow-bundle.js', code);

const contract = await import('../dist/contract/index.js');
const schemas = {
  input: contract.taskInputSchema,
  state: contract.taskStateSchema,
  event: contract.taskEventSchema,
  receipt: contract.receiptSchema,
  ...Object.fromEntries(Object.entries(contract.decisionSchemas).map(([name, schema]) => [`signal.${name}`, schema])),
  ...Object.fromEntries(Object.entries(contract.replySchemas).map(([name, schema]) => [`reply.${name}`, schema])),
};
mkdirSync('dist/schemas');
for (const [name, schema] of Object.entries(schemas)) {
  writeFileSync(`dist/schemas/${name}.json`, `${JSON.stringify(z.toJSONSchema(schema, { io: 'input' }), null, 2)}\n`);
}
