import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { gated } from '../durability/support.ts';
import { changesFiles } from '../support/agents.ts';
import { world } from '../support/world.ts';

const HOUR_MS = 3600_000;

test('heartbeats slow to under 1,000 an hour, and `close` then still stops the agent within 10 s', async () => {
  const coder = gated(changesFiles);
  const { start, temporal, runs } = await world({ agents: { coder: coder.agent } });
  const task = await start();
  await coder.reached;

  // As the server recorded them. The ninth is well after the quick ones of a step's start.
  const beats = new Set();
  while (beats.size < 9) {
    const { raw } = await temporal.workflow.getHandle(task.id).describe();
    const time = raw.pendingActivities[0]?.lastHeartbeatTime;
    if (time) beats.add(Number(time.seconds) * 1000 + time.nanos / 1e6);
    await delay(200);
  }
  const [first, , last] = [...beats].slice(-3);
  expect(HOUR_MS / ((last - first) / 2)).toBeLessThan(1000);

  // Just after a heartbeat, which is the longest wait.
  await task.close({ by: 'lead' });
  await expect.poll(() => runs[0].signal.aborted, { timeout: 10_000 }).toBe(true);
});
