import { condition } from '@temporalio/workflow';
import type { Reopening } from '../contract/index.js';
import { Archiver } from './archiver.js';
import { display } from './display.js';
import { Outbox } from './outbox.js';
import type { Input } from './rules/advance.js';
import { advance } from './rules/advance.js';
import type { Task } from './rules/task.js';

/** The workflow's one piece of state. It applies the rules, and sends their events on without holding up the task. */
export class Journal {
  private readonly outbox = new Outbox();
  private readonly archiver = new Archiver();
  /** The signals that this run has received. */
  signalCount = 0;

  constructor(
    public task: Task,
    reopenedBy?: Reopening,
  ) {
    if (reopenedBy) this.apply({ kind: 'reopened', decision: reopenedBy });
    display(null, this.task);
  }

  record(input: Input): void {
    const before = this.task;
    this.apply(input);
    display(before, this.task);
  }

  private apply(input: Input): void {
    const before = this.task;
    this.task = advance(before, input, Date.now());
    if (input.kind === 'signal') this.signalCount++;
    const { events, seq } = this.task.log;
    for (const event of events.slice(events.length - (seq - before.log.seq))) {
      this.outbox.add(event, this.task);
      this.archiver.add(event);
    }
  }

  async keepSending(): Promise<never> {
    for (;;) {
      await condition(() => this.hasUnsent());
      if (this.outbox.isDue()) await this.outbox.sendNext();
      else this.record({ kind: 'archived', count: await this.archiver.sendPage(this.task) });
    }
  }

  /** Resolves once the result can take over with nothing lost. */
  async sent(): Promise<void> {
    while (this.hasUnsent()) await condition(() => !this.hasUnsent());
  }

  /** The same for a new run, which has less room for events. */
  sentForHandover(): Promise<void> {
    this.archiver.prepareHandover();
    return this.sent();
  }

  private hasUnsent(): boolean {
    return this.outbox.isDue() || this.archiver.isDue();
  }
}
