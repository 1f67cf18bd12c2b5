// Tries each named deed on a test's embedded server, with the key if that can be read, and prints how it went.
import { existsSync, readFileSync } from 'node:fs';
import { Client, Connection } from '@temporalio/client';

const [address, record, id, ...deeds] = process.argv.slice(2);
const apiKey = existsSync(record) ? JSON.parse(readFileSync(record, 'utf8')).ready.apiKey : undefined;
const connection = Connection.lazy({ address, apiKey, tls: false, interceptors: [] });
const task = new Client({ connection }).workflow.getHandle(id);

const DEEDS = {
  approve: () => task.signal('approve', { by: 'me@example.com', hold: 1 }),
  terminate: () => task.terminate(),
  poll: () =>
    connection.workflowService.pollActivityTaskQueue({ namespace: 'default', taskQueue: { name: 'lastword' } }),
};
const STATUSES = { 14: 'unreachable', 16: 'refused' };

const outcomes = [];
for (const deed of deeds) {
  const outcome = await DEEDS[deed]().then(
    () => 'done',
    (error) => STATUSES[(error.cause ?? error).code] ?? error.message,
  );
  outcomes.push(outcome);
}
console.log(`MEDDLED ${outcomes.join(' ')}`);
await connection.close();
