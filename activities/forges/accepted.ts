import { eventsAfter } from '../../client/events.js';
import type { TaskHandle } from '../../client/index.js';
import type { TaskEvent } from '../../contract/index.js';
import type { ForgeReview } from './types.js';

// Which reviews a task has acted on is in its events.

export type Accepted = Extract<TaskEvent, { type: 'decision.accepted' }>;

export const requestIdOf = ({ id }: ForgeReview): string => `review-${id}`;

export async function acceptedDecisions(task: TaskHandle): Promise<Accepted[]> {
  return (await eventsAfter(task, 0)).filter((event) => event.type === 'decision.accepted');
}

export function unaccepted(reviews: ForgeReview[], accepted: Accepted[]): ForgeReview[] {
  return reviews.filter((review) => !accepted.some(({ requestId }) => requestId === requestIdOf(review)));
}
