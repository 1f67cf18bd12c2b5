import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { buildPage } from './build-page.mjs';
import { buildBackground, buildCli } from './build-programs.mjs';
import { bundleWorkflows } from './bundle.mjs';

rmSync('dist', { recursive: true, force: true });
execFileSync('node_modules/.bin/tsc', { stdio: 'inherit' });
const FROZEN = 'workflows/migrations/format-1/frozen.js';
copyFileSync(FROZEN, `dist/${FROZEN}`);

// Bundling takes seconds, so it is done here and not when a worker starts.
const [bundle] = await Promise.all([bundleWorkflows('dist'), buildPage(), buildCli(), buildBackground()]);
writeFileSync('dist/workflow-bundle.js', bundle);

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
