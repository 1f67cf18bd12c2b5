import { continueAsNew, log, setCurrentDetails, sleep, workflowInfo } from '@temporalio/workflow';
import type { PollMemory } from '../contract/index.js';
import { escapeMarkdown } from '../text/index.js';
import { quick } from './proxies.js';

const POLLS_A_RUN = 100;

/** Polls until the configuration has no forge. Its id keeps it to one, however many workers start it. */
export async function pollForge(given?: PollMemory): Promise<void> {
  let memory = given ?? null;
  let reported: string | null = null;
  for (let polls = 0; polls < POLLS_A_RUN; polls++) {
    const polled = await quick('poll the forge', { forever: true }).pollForge(workflowInfo().taskQueue, memory);
    if (!polled) return;
    const { problem, waitMs } = polled;
    if (problem && problem !== reported) log.warn(`The forge could not be polled: ${problem}`);
    setCurrentDetails(escapeMarkdown(problem ? `The last poll failed: ${problem}` : 'The last poll succeeded.'));
    memory = polled.memory;
    reported = problem;
    await sleep(waitMs, { summary: 'the next poll' });
  }
  await continueAsNew(memory);
}
