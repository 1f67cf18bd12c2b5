import { expect, test } from 'vitest';
import { range } from '../durability/support.ts';
import { approves, inTurn, neverApproves } from '../support/agents.ts';
import { eventsOf, held, world } from '../support/world.ts';

const again = (comment) => ({ by: 'lead', comment });

test("a task whose first run Temporal has removed is reopened with that run's comments and numbers", async () => {
  const { start, temporal, prompts } = await world({ agents: { critic: inTurn(neverApproves, approves) } });
  const task = await start({ policy: { maxReviewRounds: 1 } });
  await held(task);
  // Enough to push the first events out of the result, and into this run's history.
  for (const index of range(0, 24)) await task.comment(again(index ? 'x'.repeat(30_000) : 'Mind the leap year'));
  await task.close({ by: 'lead' });
  await task.result();
  const { runId } = await temporal.workflow.getHandle(task.id).describe();
  await task.reopen(again('Go on'));
  await task.result();
  const workflowExecution = { workflowId: task.id, runId };
  await temporal.workflowService.deleteWorkflowExecution({ namespace: 'default', workflowExecution });
  // Temporal puts it off, for longer each time, until its queues have noted the run's end.
  await expect.poll(async () => (await eventsOf(task))[0].seq, { interval: 500, timeout: 200_000 }).toBeGreaterThan(1);

  await task.reopen(again('Once more'));
  await task.result();
  expect(prompts('worker')).toHaveLength(3);
  expect(prompts('worker')[2]).toContain('Mind the leap year');
  const { memory } = await temporal.workflow.result(task.id);
  expect(memory.counts).toMatchObject({ holds: 1, tries: 6 });
});
