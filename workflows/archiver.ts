import { workflowInfo } from '@temporalio/workflow';
import type { TaskEvent } from '../contract/index.js';
import { jsonBytes, LIMITS } from '../contract/index.js';
import { quick } from './proxies.js';
import type { Task } from './rules/task.js';

const ROOM_BYTES = 2 * LIMITS.eventPageBytes;

/** A task near all its limits at once would pass Temporal's 2 MB, so it hands over only its latest events. */
const HEAVY_ROOM_BYTES = 16 * 1024;

/** The most that a refusal's event can take, whatever the size of the signal that was refused. */
const REFUSAL_BYTES = 4 * 1024;

/**
 * Moves old events into the history, as an activity's argument.
 *
 * Events hold our own sentences, so their size must not decide whether the activity runs: a reworded message would
 * break replay. It runs whenever the history has grown by so much, and again until it reports an empty page. Temporal
 * records both. Sizes only decide what is on the page, which replay does not compare.
 */
export class Archiver {
  private lookedAtBytes = workflowInfo().historySize;
  /** A bound on the events since then, by their types alone. */
  private mostNewBytes = 0;
  private mayHaveMore = false;
  private handingOver = false;

  add({ type }: TaskEvent): void {
    this.mostNewBytes += type === 'decision.refused' ? REFUSAL_BYTES : ROOM_BYTES;
  }

  isDue(): boolean {
    // By the history alone, large junk would make it due again during each page, and the handover would never come.
    const grownBytes = Math.min(workflowInfo().historySize - this.lookedAtBytes, this.mostNewBytes);
    return this.mayHaveMore || grownBytes >= (this.handingOver ? ROOM_BYTES / 4 : ROOM_BYTES);
  }

  prepareHandover(): void {
    this.handingOver = true;
    this.mayHaveMore = true;
  }

  /** Returns how many events it took. */
  async sendPage(task: Task): Promise<number> {
    const { handingOver } = this;
    this.lookedAtBytes = workflowInfo().historySize;
    this.mostNewBytes = 0;
    this.mayHaveMore = true;
    const page = oldestPage(task.log.events, handingOver && isHeavy(task) ? HEAVY_ROOM_BYTES : ROOM_BYTES);
    const count = await quick('archive old events', { forever: true }).archiveEvents(page);
    this.mayHaveMore = count > 0 || handingOver !== this.handingOver;
    return count;
  }
}

export function isHeavy(task: Task): boolean {
  return jsonBytes(task) > 1536 * 1024;
}

/** Empty if they all fit. The newest always stays, so a reader can tell what it lacks. */
function oldestPage(events: readonly TaskEvent[], roomBytes: number): TaskEvent[] {
  if (jsonBytes(events) <= roomBytes) return [];
  const page: TaskEvent[] = [];
  let bytes = 0;
  for (const event of events.slice(0, -1)) {
    if (bytes >= LIMITS.eventPageBytes) break;
    page.push(event);
    bytes += jsonBytes(event);
  }
  return page;
}
