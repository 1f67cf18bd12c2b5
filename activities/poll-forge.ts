import { getClient } from '@temporalio/activity';
import pLimit from 'p-limit';
import { connect } from '../client/index.js';
import type { Cursor, Polled, PollMemory, TaskVersion } from '../contract/index.js';
import type { Job } from '../project/settings.js';
import { messageOf, oneLine } from '../text/index.js';
import { ifStatus, UnavailableError } from './forges/api.js';
import { heedIssue } from './forges/heed-issue.js';
import { heedPullRequest } from './forges/heed-pull-request.js';
import { openForge } from './forges/open.js';
import type { Heeded } from './forges/poll.js';
import { readerOf } from './other-tasks.js';

/** A forge's times are in whole seconds, and its lists can lag. So each change is looked at for this long. */
const OVERLAP_MS = 10_000;
/** A new poller may take over from one that an operator ended. */
const FIRST_LOOK_BACK_MS = 7 * 24 * 3600_000;
const AT_ONCE = 4;

/** One poll. While nothing changes, it is one call for the pull requests, and one for the issues. */
export async function pollForge(job: Job, taskQueue: string, before: PollMemory | null): Promise<Polled> {
  const settings = job.settings.forge;
  if (!settings) return null;
  const { label, pollMs } = settings;
  const errors: unknown[] = [];
  let memory = before ?? newMemory('');
  try {
    const forge = await openForge(job);
    const subject = JSON.stringify([forge.location, label]);
    if (memory.subject !== subject) memory = newMemory(subject);
    const client = getClient();
    const poll = { job, forge, client, taskQueue, lastword: await connect({ client, taskQueue }) };
    const pullRequests = await sweep(memory.pullRequests, errors, {
      changed: (sinceMs) => forge.changedPullRequests(sinceMs),
      one: (number) => forge.pullRequest(number),
      heed: (pull) => heedPullRequest(poll, pull),
    });
    memory = { ...memory, pullRequests };
    if (label) {
      const issues = await sweep(memory.issues, errors, {
        changed: (sinceMs) => forge.changedIssues(label, sinceMs),
        one: (number) => forge.issue(number),
        heed: (issue) => heedIssue(poll, issue, label),
      });
      memory = { ...memory, issues };
    }
  } catch (error) {
    errors.push(error);
  }
  job.signal.throwIfAborted();
  const waitMs = Math.max(pollMs, ...errors.map((error) => (error instanceof UnavailableError ? error.waitMs : 0)));
  const problem = errors.length > 0 ? oneLine(job.redact(messageOf(errors[0])), 500) : null;
  return { memory, waitMs: Math.ceil(waitMs), problem };
}

function newMemory(subject: string): PollMemory {
  return {
    subject,
    pullRequests: { sinceMs: Date.now() - FIRST_LOOK_BACK_MS, again: [] },
    issues: { sinceMs: 0, again: [] },
  };
}

interface Source<T> {
  changed(sinceMs: number): Promise<T[]>;
  one(number: number): Promise<T>;
  heed(item: T): Promise<Heeded>;
}

/** One that fails is looked at again, and holds up no other. */
async function sweep<T extends { number: number }>(
  cursor: Cursor,
  errors: unknown[],
  source: Source<T>,
): Promise<Cursor> {
  const sinceMs = Date.now() - OVERLAP_MS;
  const changed = new Map((await source.changed(cursor.sinceMs)).map((item) => [item.number, item]));
  const next: Required<Cursor> = { sinceMs, again: [], kept: [] };
  const kept = new Map(cursor.kept?.map((each) => [each.number, each]));
  await pLimit(AT_ONCE).map(new Set([...changed.keys(), ...cursor.again, ...kept.keys()]), async (number) => {
    const heed = async (): Promise<Heeded> => {
      const waits = changed.has(number) ? undefined : kept.get(number);
      if (waits && (await isUnchanged(waits))) return waits;
      const item = changed.get(number) ?? (await source.one(number).catch(ifStatus(404, 410)));
      return item ? await source.heed(item) : 'done';
    };
    const heeded = await heed().catch((error: unknown): Heeded => {
      errors.push(error);
      return 'again';
    });
    if (heeded === 'again') next.again.push(number);
    else if (heeded !== 'done') next.kept.push({ ...heeded, number });
  });
  return next;
}

async function isUnchanged({ taskId, version }: TaskVersion): Promise<boolean> {
  return (
    (await readerOf(taskId)
      .historyVersion()
      .catch(() => undefined)) === version
  );
}
