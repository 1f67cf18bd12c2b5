import type { TaskEvent, TaskHandle } from '../../client/index.js';

export async function eventsAfter(task: TaskHandle, after: number): Promise<TaskEvent[]> {
  const events: TaskEvent[] = [];
  for await (const event of task.events({ after, follow: false })) events.push(event);
  return events;
}
