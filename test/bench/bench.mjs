// Prints the table of docs/performance.md. `npm run bench -- round commands` runs only those parts.
import { cpus } from 'node:os';
import { DefaultLogger, makeTelemetryFilterString, Runtime } from '@temporalio/worker';
import { api } from './api.mjs';
import { checks } from './checks.mjs';
import { commands, others, start } from './commands.mjs';
import { cleanUp } from './fixtures.mjs';
import { forge } from './forge.mjs';
import { held } from './held.mjs';
import { landing, steering } from './landing.mjs';
import { row } from './measure.mjs';
import { page } from './page.mjs';
import { large, long, round, throughput } from './rounds.mjs';
import { spending } from './spending.mjs';

const PARTS = {
  round,
  throughput,
  large,
  checks,
  long,
  commands,
  start,
  spending,
  landing,
  steering,
  others,
  api,
  page,
  forge,
  held,
};
const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (wanted.some((name) => !PARTS[name])) throw new Error(`The parts are: ${Object.keys(PARTS).join(', ')}`);

// The benchmark starts its own servers, and must never load the one that this shell is set up for.
for (const name of Object.keys(process.env)) if (/^TEMPORAL_(?!CLI_PATH)/.test(name)) delete process.env[name];
process.env.TEMPORAL_CONFIG_FILE = '/nonexistent/temporal.toml';
Runtime.install({
  logger: new DefaultLogger('ERROR'),
  shutdownSignals: [],
  telemetryOptions: { logging: { filter: makeTelemetryFilterString({ core: 'ERROR' }), forward: {} } },
});
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => cleanUp().finally(() => process.exit(1)));

console.log(`${cpus().length} cores (${cpus()[0].model}), Node.js ${process.versions.node}\n`);
row('What', 'lastword', 'Against', 'Ratio', 'Goal');
row(...Array(5).fill('---'));
for (const name of wanted) await PARTS[name]().finally(cleanUp);
// The spawner would keep this process alive.
process.exit();
