import { continueAsNew, workflowInfo } from '@temporalio/workflow';
import type { Reopening } from '../contract/index.js';
import { reopeningId } from '../contract/index.js';
import { isHeavy } from './archiver.js';
import type { Journal } from './journal.js';
import { upgradeHandover } from './migrations/handover.js';
import type { Task } from './rules/task.js';
import { update } from './rules/task.js';

/** What one run of the workflow gives the next. */
export interface Handover {
  version: number;
  /** A `Task`, in the shape of that version. */
  task: unknown;
  /** What a finished task was reopened by. */
  decision?: Reopening;
}

/** Well short of where Temporal refuses signals (10,000) or ends the workflow (51,200 events, 50 MB). */
const MOST = { signals: 8000, events: 25_000, bytes: 20 * 1024 * 1024 };

/** How many receipts a task near all its limits takes along. */
const FEW_RECEIPTS = 20;

/** The task that the run before this one handed over, or that `reopenTask` read from Temporal. */
export function takeOver(handover: Handover | undefined): Task | undefined {
  // From anyone else it could hold a forged approval. A retry names an earlier run too, but has the caller's arguments.
  const { continuedFromExecutionRunId, attempt, parent, workflowId } = workflowInfo();
  const isOurs = !!continuedFromExecutionRunId || parent?.workflowId === reopeningId(workflowId);
  if (!handover || !isOurs || attempt > 1) return undefined;
  return upgradeHandover(handover);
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
  await journal.sentForHandover();
  const { task } = journal;
  if (task.step.kind === 'verify') return;
  const receipts = isHeavy(task) ? task.log.receipts.slice(-FEW_RECEIPTS) : task.log.receipts;
  await continueAsNew(null, { version: task.version, task: update(task, { log: { receipts } }) } satisfies Handover);
}
