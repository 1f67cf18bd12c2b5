import { Context } from '@temporalio/activity';
import {
  LIMITS,
  type News,
  type Position,
  type Progress,
  type QuickActivities,
  type SlowActivities,
  type Stuck,
  type Synced,
} from '../contract/index.js';
import { removeFolder } from '../host/files.js';
import { openStore, type Store } from '../host/git/store.js';
import type { SettingsSource } from '../project/config/source.js';
import { secretsOf } from '../project/secrets.js';
import type { Job } from '../project/settings.js';
import { checkoutsDir } from '../project/state-directory.js';
import { messageOf, oneLine, shorten } from '../text/index.js';
import { notify } from './notify/notify.js';
import { notifiedEvents, prepare } from './prepare.js';
import { runAgent } from './run-agent.js';
import { runChecks } from './run-checks.js';
import { releaseCommits, syncBranch } from './workspace/branch.js';

const HEARTBEAT_MS = 500;

export function createActivities(source: SettingsSource): { slow: SlowActivities; quick: QuickActivities } {
  /** Runs `work` with a heartbeat on a timer, since an agent prints nothing while a model request hangs. */
  async function attend<T>(work: (job: Job, configError?: Error) => Promise<T>): Promise<T> {
    const context = Context.current();
    const { settings, error } = source();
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
      const result = await work({ settings, signal: context.cancellationSignal, secrets, redact, report }, error);
      // Only a closing task wants to hear of a run that was cut short. A worker that is stopping leaves it to another.
      if (!context.cancellationDetails?.cancelRequested && wasCutShort(result))
        context.cancellationSignal.throwIfAborted();
      return result;
    } finally {
      clearInterval(timer);
    }
  }

  /** A full disk or a stale lock is for a person to mend, so it is a result that the rules turn into a hold. */
  async function orStuck<T>(job: Job, work: () => Promise<T>): Promise<T | Stuck> {
    try {
      return await work();
    } catch (error) {
      job.signal.throwIfAborted();
      return { kind: 'stuck', detail: shorten(job.redact(messageOf(error)), LIMITS.causeBytes) };
    }
  }

  function afterSync<T>(job: Job, position: Position, work: (store: Store) => Promise<T>): Promise<T | News> {
    return orStuck(job, async () => {
      const store = await openStore(job.settings, job);
      return (await syncBranch(store, position)) ?? (await work(store));
    });
  }

  const synced = ({ settings }: Job, news: News | null): Synced => ({
    kind: 'synced',
    news,
    notifyOn: notifiedEvents(settings),
  });

  return {
    slow: {
      runAgent: (brief) => attend((job) => afterSync(job, brief.position, (store) => runAgent(job, store, brief))),
      runChecks: (place) => attend((job) => afterSync(job, place.position, (store) => runChecks(job, store, place))),
    },
    quick: {
      prepare: (taskId, input) =>
        attend((job, configError) =>
          orStuck(job, () => (configError ? Promise.reject(configError) : prepare(job.settings, job, taskId, input))),
        ),
      syncBranch: (position) => attend(async (job) => synced(job, await afterSync(job, position, async () => null))),
      finish: (position, publish) =>
        attend(async (job) => {
          const release = (store: Store): Promise<null> => releaseCommits(store, position).then(() => null);
          const [news] = await Promise.all([
            publish && position.head.commit ? afterSync(job, position, release) : null,
            // What cannot be removed now is left to the janitor.
            removeFolder(checkoutsDir(job.settings.stateDir, position.taskId)).catch(() => {}),
          ]);
          return synced(job, news);
        }),
      notify: (notification, only) => attend((job) => notify(job, notification, only)),
      archiveEvents: async () => {},
    },
  };
}

function wasCutShort(result: unknown): boolean {
  return Object(result).kind === 'failed';
}
