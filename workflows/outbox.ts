import { ParentClosePolicy, startChild, workflowInfo } from '@temporalio/workflow';
import type { Notification, TaskEvent } from '../contract/index.js';
import { LIMITS, NOTIFICATION_WORKFLOW_TYPE, notificationIdPrefix } from '../contract/index.js';
import { escapeMarkdown } from '../text/index.js';
import { ignoreAlreadyStarted } from './errors.js';
import type { Task } from './rules/task.js';
import { stateOf } from './rules/views.js';

/** The events that someone is to be told of, each with the task as it then stood. */
export class Outbox {
  private readonly queue: { event: TaskEvent; task: Task }[] = [];

  add(event: TaskEvent, task: Task): void {
    // Anyone can cause refusals faster than they can be sent, and an outbox that never empties stops continue-as-new.
    const flooded = event.type === 'decision.refused' && this.queue.length >= LIMITS.queuedRefusals;
    if (task.terms.notifyOn.includes(event.type) && !flooded) this.queue.push({ event, task });
  }

  isDue(): boolean {
    return this.queue.length > 0;
  }

  async sendNext(): Promise<void> {
    const [next] = this.queue;
    if (next) await startDelivery(next.event, next.task);
    this.queue.shift();
  }
}

/** A workflow of its own delivers it, and goes on trying after the task has ended or continued as new. */
async function startDelivery(event: TaskEvent, task: Task): Promise<void> {
  const { workflowId, firstExecutionRunId } = workflowInfo();
  const notification: Notification = { deliveryId: `${firstExecutionRunId}-${event.seq}`, event, state: stateOf(task) };
  await startChild(NOTIFICATION_WORKFLOW_TYPE, {
    workflowId: `${notificationIdPrefix(workflowId)}${notification.deliveryId}`,
    args: [notification],
    parentClosePolicy: ParentClosePolicy.ABANDON,
    staticSummary: escapeMarkdown(`${event.type} of ${workflowId}`),
  }).catch(ignoreAlreadyStarted);
}
