import { Context } from '@temporalio/activity';
import type { Progress, Stuck } from '../contract/index.js';
import { LIMITS } from '../contract/index.js';
import { endOrphans } from '../host/process/orphans.js';
import { secretsOf } from '../project/secrets.js';
import type { Job, Settings } from '../project/settings.js';
import { messageOf, oneLine, shorten } from '../text/index.js';

const FIRST_HEARTBEAT_MS = 500;

/**
 * Runs an activity's work with a heartbeat on a timer, since an agent prints nothing while a model request hangs.
 * Heartbeats carry progress out and cancellation in. Temporal Cloud bills each, so they slow to one in `heartbeatMs`.
 */
export async function runJob<T>(settings: Settings, heartbeatMs: number, work: (job: Job) => Promise<T>): Promise<T> {
  const context = Context.current();
  const secrets = await secretsOf(settings);
  const { redact } = secrets;
  // The worker that had this step may have died with its guardian, and left its agent running.
  if (context.info.attempt > 1) await endOrphans(settings.stateDir);

  let progress: Progress | undefined;
  const beatIn = (ms: number): NodeJS.Timeout =>
    setTimeout(() => {
      context.heartbeat(progress && { ...progress, doing: oneLine(redact(progress.doing), 200) });
      timer = beatIn(Math.min(ms * 1.5, heartbeatMs));
    }, ms);
  let timer = beatIn(FIRST_HEARTBEAT_MS);
  const report = (who: string, doing: string): void => {
    progress = { who, doing };
  };
  try {
    return await work({ settings, signal: context.cancellationSignal, secrets, redact, report });
  } finally {
    clearTimeout(timer);
  }
}

/** Only a closing task wants to hear of a run that was cut short. A worker that is stopping leaves it to another. */
export function leaveIfStopping(): void {
  const context = Context.current();
  if (!context.cancellationDetails?.cancelRequested) context.cancellationSignal.throwIfAborted();
}

export function stuckOn({ redact }: Job, error: unknown): Stuck {
  return { kind: 'stuck', detail: shorten(redact(messageOf(error)), LIMITS.causeBytes) };
}

/** A full disk or a stale lock is for a person to mend, so it is a result that the rules turn into a hold. */
export async function orStuck<T>(job: Job, work: () => Promise<T>): Promise<T | Stuck> {
  try {
    return await work();
  } catch (error) {
    job.signal.throwIfAborted();
    return stuckOn(job, error);
  }
}
