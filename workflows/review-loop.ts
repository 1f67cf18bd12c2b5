import { CancellationScope, defineSignal, setHandler, workflowInfo } from '@temporalio/workflow';
import {
  decisionSchemas,
  isReopening,
  receiptQuery,
  recentEventsQuery,
  stateQuery,
  type TaskResult,
  workflowStartSchema,
} from '../contract/index.js';
import { describeIssues } from '../text/index.js';
import { invalidInput } from './errors.js';
import { type Handover, handOverIfDue, takeOver } from './handover.js';
import { Journal } from './journal.js';
import { LandingLine, YOUR_TURN } from './landing-line.js';
import { onEverySignal } from './listen.js';
import { PullRequestUpdater } from './pull-request-updater.js';
import { newTask } from './rules/new-task.js';
import { receiptOf } from './rules/receipts.js';
import { taskMemoryOf } from './rules/reopening.js';
import type { Task } from './rules/task.js';
import { stateOf } from './rules/views.js';
import { takeStep } from './take-step.js';

/** The loop. The rules name the next step, this takes it, and what came of it goes back to the rules. */
export async function runLoop(input: unknown, handover?: Handover): Promise<TaskResult> {
  // A schedule would give each of its runs the caller's arguments, as if they had been handed over.
  if (workflowInfo().cronSchedule) throw invalidInput('a task cannot have a cron schedule');
  const carried = takeOver(handover);
  const journal = carried ? new Journal(carried, handover?.decision) : new Journal(begin(input));
  const line = new LandingLine();
  listen(journal, line);

  // Cancellation is one more thing that happens to the task: the rules still have to end it in order.
  return await CancellationScope.nonCancellable(async () => {
    const updater = new PullRequestUpdater(journal);
    void journal.keepSending();
    void updater.keepShowing();
    while (journal.task.step.kind !== 'done') {
      await handOverIfDue(journal);
      await takeStep(journal, line);
    }
    await updater.finish();
    await journal.sent();
    return { ...stateOf(journal.task), events: [...journal.task.log.events], memory: taskMemoryOf(journal.task) };
  });
}

function begin(input: unknown): Task {
  const parsed = workflowStartSchema.safeParse({ id: workflowInfo().workflowId, input });
  if (!parsed.success) throw invalidInput(describeIssues(parsed.error));
  return newTask(parsed.data.id, parsed.data.input, Date.now());
}

/** Handlers are synchronous and set before the first await, so no signal is ever buffered for later. */
function listen(journal: Journal, line: LandingLine): void {
  setHandler(stateQuery, () => stateOf(journal.task));
  setHandler(recentEventsQuery, (afterSeq) => journal.task.log.events.filter((event) => event.seq > (afterSeq ?? 0)));
  setHandler(receiptQuery, (requestId) => receiptOf(journal.task, requestId));

  const receive = (name: string, payload?: unknown): void =>
    name === YOUR_TURN ? line.call(payload) : journal.record({ kind: 'signal', name, payload });
  onEverySignal(receive);
  // Named too, so that Temporal UI offers them.
  for (const name of Object.keys(decisionSchemas).filter((each) => !isReopening(each))) {
    setHandler(defineSignal<[unknown]>(name), (payload) => receive(name, payload));
  }
  CancellationScope.current().cancelRequested.catch(() => journal.record({ kind: 'cancelled' }));
}
