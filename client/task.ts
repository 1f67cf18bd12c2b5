import { randomUUID } from 'node:crypto';
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { z } from 'zod';
import {
  type DecisionName,
  type DecisionPayload,
  decisionSchemas,
  isReopening,
  type Progress,
  type Receipt,
  stateQuery,
  type TaskEvent,
  type TaskResult,
  type TaskState,
  taskIdSchema,
  type Undelivered,
  type Wait,
} from '../contract/index.js';
import { InsideAgentError, rethrowTyped, validate } from './errors.js';
import { type EventOptions, readEvents } from './events.js';
import { progressOf, waitOf } from './progress.js';
import { TaskReader } from './reader.js';
import { awaitReceipt } from './receipts.js';
import { sendReopening } from './reopening.js';
import { listUndelivered } from './undelivered.js';
import { upgradeState } from './upgrade.js';

const decisionNameSchema = z.object(decisionSchemas).keyof();

const stateIn = ({ events: _, memory: __, ...state }: TaskResult): TaskState => state;

export function refuseInsideAgent(): void {
  if (process.env.LASTWORD_ROLE) throw new InsideAgentError();
}

/** A handle on one task. Making one calls nothing. */
export class TaskHandle {
  private readonly reader: TaskReader;

  constructor(
    private readonly client: Client,
    readonly id: string,
    timeoutMs: number,
  ) {
    this.reader = new TaskReader(client, validate(taskIdSchema, id, 'id'), timeoutMs);
  }

  /** An open task needs a worker to answer; a finished one does not. */
  async state(): Promise<TaskState> {
    return upgradeState(await this.reader.ask(stateQuery, [], stateIn));
  }

  /** Waits for the end, through any number of holds. */
  async result(): Promise<TaskState> {
    return upgradeState(stateIn(await this.reader.result()));
  }

  /** Every event once, in order. While following, it waits out a time with no worker. */
  events(options: EventOptions = {}): AsyncGenerator<TaskEvent, void> {
    return readEvents(this.reader, options);
  }

  /** What each running agent or check last said that it was doing. */
  async progress(): Promise<Progress[]> {
    return await progressOf(this.client, await this.reader.describe());
  }

  /** What the next step has been waiting for, if it is not under way: a free slot, or a worker. */
  async waitingFor(): Promise<Wait | null> {
    return await waitOf(this.client, await this.reader.describe());
  }

  /** The notifications that have not arrived. */
  undelivered(): Promise<Undelivered[]> {
    return listUndelivered(this.client, this.id);
  }

  approve(decision: DecisionPayload<'approve'>): Promise<Receipt> {
    return this.decide('approve', decision);
  }

  reject(decision: DecisionPayload<'reject'>): Promise<Receipt> {
    return this.decide('reject', decision);
  }

  requestChanges(decision: DecisionPayload<'requestChanges'>): Promise<Receipt> {
    return this.decide('requestChanges', decision);
  }

  rescope(decision: DecisionPayload<'rescope'>): Promise<Receipt> {
    return this.decide('rescope', decision);
  }

  resume(decision: DecisionPayload<'resume'>): Promise<Receipt> {
    return this.decide('resume', decision);
  }

  reassign(decision: DecisionPayload<'reassign'>): Promise<Receipt> {
    return this.decide('reassign', decision);
  }

  close(decision: DecisionPayload<'close'>): Promise<Receipt> {
    return this.decide('close', decision);
  }

  comment(decision: DecisionPayload<'comment'>): Promise<Receipt> {
    return this.decide('comment', decision);
  }

  pause(decision: DecisionPayload<'pause'>): Promise<Receipt> {
    return this.decide('pause', decision);
  }

  reopen(decision: DecisionPayload<'reopen'>): Promise<Receipt> {
    return this.decide('reopen', decision);
  }

  land(decision: DecisionPayload<'land'>): Promise<Receipt> {
    return this.decide('land', decision);
  }

  /** Sends a decision, and waits to hear whether it was accepted. A refusal is a receipt, not an error. */
  async decide<Name extends DecisionName>(signal: Name, decision: DecisionPayload<Name>): Promise<Receipt> {
    refuseInsideAgent();
    const name = validate(decisionNameSchema, signal, 'signal');
    const { requestId = randomUUID(), ...fields } = validate(decisionSchemas[name], decision);
    // Another kind of workflow may have this id, and a signal of this name.
    const { taskQueue } = await this.reader.describe();
    const sent = { ...fields, signal: name, requestId };
    if (isReopening(name))
      return await sendReopening(this.client, { id: this.id, taskQueue }, sent, this.reader.timeoutMs);
    await this.client.workflow
      .getHandle(this.id)
      .signal(name, { ...fields, requestId })
      .catch((error: unknown) => error instanceof WorkflowNotFoundError || rethrowTyped(error));
    return await awaitReceipt(this.reader, sent);
  }
}
