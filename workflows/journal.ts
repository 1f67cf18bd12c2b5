import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import { condition, ParentClosePolicy, startChild, workflowInfo } from '@temporalio/workflow';
import {
  jsonBytes,
  LIMITS,
  NOTIFICATION_WORKFLOW_TYPE,
  type Notification,
  notificationIdPrefix,
  type TaskEvent,
} from '../contract/index.js';
import { escapeMarkdown } from '../text/index.js';
import { display } from './display.js';
import { quick } from './proxies.js';
import { advance, type Happening } from './rules/advance.js';
import type { Task } from './rules/task.js';
import { stateOf } from './rules/views.js';

/** The workflow's one piece of state. It applies the rules, and sends their events on without holding up the task. */
export class Journal {
  private readonly outbox: { event: TaskEvent; task: Task }[] = [];
  private eventBytes: number;
  /** Beyond this, the oldest events are archived. */
  roomForEvents = 2 * LIMITS.eventPageBytes;
  /** The signals that this run has received. */
  signalCount = 0;

  constructor(public task: Task) {
    this.eventBytes = jsonBytes(task.events);
    display(null, task);
  }

  record(happening: Happening): void {
    const before = this.task;
    const task = advance(before, happening, Date.now());
    this.task = task;
    if (happening.kind === 'signal') this.signalCount++;
    for (const event of task.events.slice(task.events.length - (task.seq - before.seq))) {
      this.eventBytes += jsonBytes(event);
      // Anyone can cause refusals faster than they can be sent, and an outbox that never empties stops continue-as-new.
      const flooded = event.type === 'decision.refused' && this.outbox.length >= LIMITS.queuedRefusals;
      if (task.notifyOn.includes(event.type) && !flooded) this.outbox.push({ event, task });
    }
    display(before, task);
  }

  startSending(): void {
    void (async () => {
      for (;;) {
        await condition(() => this.hasUnsent());
        await (this.outbox[0] ? this.notify(this.outbox[0]) : this.archive());
      }
    })();
  }

  /** Resolves once a new run, or the result, can take over with nothing lost. */
  async sent(): Promise<void> {
    while (this.hasUnsent()) await condition(() => !this.hasUnsent());
  }

  private hasUnsent(): boolean {
    return this.outbox.length > 0 || (this.eventBytes > this.roomForEvents && this.task.events.length > 1);
  }

  /** A workflow of its own delivers it, and goes on trying after the task has ended or continued as new. */
  private async notify({ event, task }: { event: TaskEvent; task: Task }): Promise<void> {
    const { workflowId, firstExecutionRunId } = workflowInfo();
    const notification: Notification = {
      deliveryId: `${firstExecutionRunId}-${event.seq}`,
      event,
      state: stateOf(task),
    };
    await startChild(NOTIFICATION_WORKFLOW_TYPE, {
      workflowId: `${notificationIdPrefix(workflowId)}${notification.deliveryId}`,
      args: [notification],
      parentClosePolicy: ParentClosePolicy.ABANDON,
      staticSummary: escapeMarkdown(`${event.type} of ${workflowId}`),
    }).catch((error: unknown) => {
      // After an operator resets the workflow, the same delivery may still be under way.
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    });
    this.outbox.shift();
  }

  /** Moves the oldest events into the history. The newest always stays, so a reader can tell what it lacks. */
  private async archive(): Promise<void> {
    const page: TaskEvent[] = [];
    let bytes = 0;
    for (const event of this.task.events.slice(0, -1)) {
      if (bytes >= LIMITS.eventPageBytes) break;
      page.push(event);
      bytes += jsonBytes(event);
    }
    const throughSeq = page.at(-1)?.seq ?? 0;
    await quick(`archive events up to ${throughSeq}`, { forever: true }).archiveEvents(page);
    this.eventBytes -= bytes;
    this.record({ kind: 'archived', throughSeq });
  }
}
