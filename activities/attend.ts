import { Context } from '@temporalio/activity';
import type { Progress, Stuck } from '../contract/index.js';
import { LIMITS } from '../contract/index.js';
import { secretsOf } from '../project/secrets.js';
import type { Job, Settings } from '../project/settings.js';
import { messageOf, oneLine, shorten } from '../text/index.js';

const HEARTBEAT_MS = 500;

/** Runs an activity's work with a heartbeat on a timer, since an agent prints nothing while a model request hangs. */
export async function attend<T>(settings: Settings, work: (job: Job) => Promise<T>): Promise<T> {
  const context = Context.current();
  const secrets = await secretsOf(settings);
  const { redact } = secrets;
  let progress: Progress | undefined;
  const timer = setInterval(
    () => context.heartbeat(progress && { ...progress, doing: oneLine(redact(progress.doing), 200) }),
    HEARTBEAT_MS,
  );
  const report = (who: string, doing: string): void => {
    progress = { who, doing };
  };
  try {
    return await work({ settings, signal: context.cancellationSignal, secrets, redact, report });
  } finally {
    clearInterval(timer);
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
