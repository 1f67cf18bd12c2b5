import { condition, log, ParentClosePolicy, sleep, startChild, workflowInfo } from '@temporalio/workflow';
import type { Showing, ShowResult } from '../contract/index.js';
import { ignoreAlreadyStarted } from './errors.js';
import type { Journal } from './journal.js';
import { quick } from './proxies.js';
import { showingKey, showingOf } from './rules/showing.js';

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 10 * 60_000;
/** How long an ended task waits for the forge. */
const LAST_WAIT = '15s';
/** About a day. */
const LAST_TRIES = 170;

/** Keeps the pull request's comment and status up to date, beside the task and without holding it up. */
export class PullRequestUpdater {
  private shownKey: string | null = null;
  private failures = 0;
  private isOver = false;

  constructor(private readonly journal: Journal) {}

  async keepShowing(): Promise<void> {
    for (;;) {
      await condition(() => this.isDue());
      const key = showingKey(this.journal.task);
      const result = await show(showingOf(this.journal.task));
      if (result.kind === 'shown') {
        this.shownKey = key;
        this.failures = 0;
        const { pullRequest } = result;
        if (pullRequest) this.journal.record({ kind: 'shown', pullRequest });
      } else {
        const hasChanged = (): boolean => ![key, null].includes(showingKey(this.journal.task));
        await condition(hasChanged, waitAfter(result, this.failures++), { summary: 'try the pull request again' });
      }
    }
  }

  /** Once the task is done. If the forge has not taken its last word, a workflow of its own goes on trying. */
  async finish(): Promise<void> {
    if (!this.isDue()) return;
    await condition(() => !this.isDue() || this.failures > 0, LAST_WAIT, { summary: 'update the pull request' });
    if (!this.isDue()) return;
    this.isOver = true;
    const { task } = this.journal;
    await startChild(showEnding, {
      workflowId: `${workflowInfo().workflowId}:pull-request:${task.log.seq}`,
      args: [showingOf(task)],
      parentClosePolicy: ParentClosePolicy.ABANDON,
    }).catch(ignoreAlreadyStarted);
  }

  private isDue(): boolean {
    const key = showingKey(this.journal.task);
    return !this.isOver && key !== null && key !== this.shownKey;
  }
}

export async function showEnding(showing: Showing): Promise<void> {
  for (let failures = 0; failures < LAST_TRIES; failures++) {
    const result = await show(showing);
    if (result.kind === 'shown') return;
    await sleep(waitAfter(result, failures));
  }
}

async function show(showing: Showing): Promise<ShowResult> {
  const result = await quick('update the pull request', { forever: true }).showOnForge(showing);
  if (result.kind === 'stuck') log.warn(`The pull request could not be updated: ${result.detail}`);
  return result;
}

function waitAfter(result: ShowResult, failures: number): number {
  const askedMs = result.kind === 'unavailable' ? result.waitMs : 0;
  return Math.max(askedMs, Math.min(Math.round(FIRST_WAIT_MS * 1.25 ** failures), LONGEST_WAIT_MS));
}
