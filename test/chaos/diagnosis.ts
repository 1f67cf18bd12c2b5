import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

/** Several times what a step that has lost its worker has to wait. */
const STALL_MS = 150_000;

/** A folder that is removed, unless the test fails. Then it also gets the events of every task, and the kills. */
export function folderKeptOnFailure(factsOf) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'lastword-chaos-')));
  onTestFinished(({ task }) => {
    if (!task.result.errors?.length) return rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    const { plays = [], kills = [] } = factsOf();
    for (const { id, events, receipts } of plays)
      writeFileSync(join(dir, `${id}.jsonl`), [...events, ...receipts].map((each) => JSON.stringify(each)).join('\n'));
    console.log(
      [
        ...kills.map(({ at, whom, pid, when }) => `${at} killed ${whom}${pid ? ` (${pid})` : ''} when ${when}`),
        `The events, the workers' logs, the repositories and Temporal's database are kept in ${dir}`,
      ].join('\n'),
    );
  });
  return dir;
}

/** Rejects when a person fails, or no task has had an event for too long. It ends with the test. */
export async function watchForFailure(site) {
  let [count, movedAtMs] = [0, Date.now()];
  for (; !site.signal.aborted; await delay(500)) {
    if (site.failure) throw site.failure;
    const now = site.plays.reduce((sum, { events }) => sum + events.length, 0);
    if (now > count || site.open().length === 0) [count, movedAtMs] = [now, Date.now()];
    if (Date.now() - movedAtMs > STALL_MS) {
      const lines = await Promise.all(site.open().map((play) => describeStalled(site, play)));
      throw new Error(`Nothing has happened for ${STALL_MS / 1000} s.\n${lines.join('\n')}`);
    }
  }
}

async function describeStalled(site, { id, events }) {
  const { pendingActivities, pendingChildren, pendingWorkflowTask } = (await site.describe(id))?.raw ?? {};
  return `${id}: ${JSON.stringify({ lastEvent: events.at(-1), pendingActivities, pendingChildren, pendingWorkflowTask })}`;
}
