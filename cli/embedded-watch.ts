import { existsSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { daemonLog, type Embedded, runningEmbedded, stoppedFile } from '../project/embedded-record.js';
import type { Project } from '../project/project.js';
import { ensureEmbedded } from '../worker/embedded/control.js';
import { fail, notice } from './output.js';

const LOOK_EVERY_MS = 500;
const MAX_RESTARTS = 3;

/** Starts the background processes again if they die under a command, and ends the command if that will not do. */
export function keepEmbeddedUp(project: Project, embedded: Embedded, done: AbortSignal): void {
  watch(project, embedded, done).catch((error: unknown) => {
    if (done.aborted) return;
    fail(error);
    // It may be waiting for a call that nothing will answer, or for a person.
    process.exit();
  });
}

async function watch(project: Project, { address }: Embedded, signal: AbortSignal): Promise<never> {
  for (let restarts = 0; ;) {
    await delay(LOOK_EVERY_MS, undefined, { signal });
    let now = runningEmbedded(project)?.embedded;
    if (!now) {
      if (existsSync(stoppedFile(project.stateDir)))
        throw new Error('The embedded server was stopped by "lastword down". Open tasks go on at the next start.');
      if (++restarts > MAX_RESTARTS)
        throw new Error(`The background worker keeps ending. See ${daemonLog(project.stateDir)}`);
      now = await ensureEmbedded(project, notice);
    }
    if (now.address !== address)
      throw new Error(`The embedded server is now at ${now.address}. Tasks go on; follow one with: lastword watch ID`);
  }
}
