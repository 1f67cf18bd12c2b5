// Runs when a Temporal worker has died, however it died, and ends whatever it had started.
import { setTimeout as delay } from 'node:timers/promises';
import { sweep } from './sweep.js';

const [, , mark = ''] = process.argv;
if (!/^\d{8}$/.test(mark)) throw new Error('The guardian takes the mark of the worker that died');

await sweep(mark, { graceMs: 500 });
// A process that was being started as the worker died takes its mark a moment later.
await delay(200);
await sweep(mark, { graceMs: 0 });
