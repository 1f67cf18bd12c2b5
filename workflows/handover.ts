import { continueAsNew, workflowInfo } from '@temporalio/workflow';
import { jsonBytes } from '../contract/index.js';
import type { Journal } from './journal.js';
import type { Task } from './rules/task.js';

/** Goes up when `Task` changes shape. `takeOver` then has to bring the older shapes up to date. */
const VERSION = 1;

/** What one run of the workflow gives the next. */
export interface Handover {
  version: number;
  task: Task;
}

/** Well short of where Temporal refuses signals (10,000) or ends the workflow (51,200 events, 50 MB). */
const MOST = { signals: 8000, events: 25_000, bytes: 20 * 1024 * 1024 };

/** A task near all its limits at once would pass Temporal's 2 MB, so it takes only its latest events and receipts along. */
const HEAVY = { fromBytes: 1536 * 1024, eventBytes: 16 * 1024, receipts: 20 };

/** The task that the run before this one handed over, if there was such a run. */
export function takeOver(handover: Handover | undefined): Task | undefined {
  // From anyone else it could hold a forged approval. A retry names an earlier run too, but has the caller's arguments.
  const { continuedFromExecutionRunId, attempt } = workflowInfo();
  if (!handover || !continuedFromExecutionRunId || attempt > 1) return undefined;
  // A plain error leaves the task as it is, for a newer worker.
  if (handover.version > VERSION) throw new Error('This task was last run by a newer release of lastword');
  return handover.task;
}

/** Whether the step under way must stop for a new run. A wait loses nothing by it; an agent stops only for a flood. */
export function mustGiveWay({ task: { step }, signalCount }: Journal): boolean {
  // The decisions that queue behind an approval could be too large to carry, and are judged in a moment.
  if (step.kind === 'verify') return false;
  const { continueAsNewSuggested, historyLength, historySize } = workflowInfo();
  if (continueAsNewSuggested && (step.kind === 'hold' || step.kind === 'wait')) return true;
  return signalCount > MOST.signals || historyLength > MOST.events || historySize > MOST.bytes;
}

/** Between two steps: continues as new if the history has grown long, and then never returns. */
export async function handOverIfDue(journal: Journal): Promise<void> {
  if (!workflowInfo().continueAsNewSuggested && !mustGiveWay(journal)) return;
  const heavy = jsonBytes(journal.task) > HEAVY.fromBytes;
  if (heavy) journal.roomForEvents = HEAVY.eventBytes;
  await journal.sent();
  const { step, receipts } = journal.task;
  if (step.kind === 'verify') return;
  const task = { ...journal.task, receipts: heavy ? receipts.slice(-HEAVY.receipts) : receipts };
  await continueAsNew(null, { version: VERSION, task } satisfies Handover);
}
