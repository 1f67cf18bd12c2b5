import { status } from '@grpc/grpc-js';
import {
  type Client,
  QueryNotRegisteredError,
  QueryRejectedError,
  WorkflowClient,
  type WorkflowExecutionDescription,
  WorkflowFailedError,
  WorkflowNotFoundError,
} from '@temporalio/client';
import { type QueryDefinition, TerminatedFailure } from '@temporalio/common';
import { type TaskEvent, type TaskResult, WORKFLOW_TYPE } from '../contract/index.js';
import { type Archive, readArchive } from './archive.js';
import { grpcCauseOf, NoWorkerError, rethrowTyped, TaskAbortedError, TaskNotFoundError } from './errors.js';

/** How an unanswered query ends. */
const UNANSWERED = [status.CANCELLED, status.DEADLINE_EXCEEDED, status.RESOURCE_EXHAUSTED, status.FAILED_PRECONDITION];

/** Reads one task from Temporal: an open one by query, and a finished one from its result, which needs no worker. */
export class TaskReader {
  private readonly workflows: WorkflowClient;

  constructor(
    private readonly client: Client,
    private readonly id: string,
    readonly timeoutMs: number,
  ) {
    this.workflows = new WorkflowClient({
      ...client.workflow.options,
      connection: client.connection,
      queryRejectCondition: 'NOT_OPEN',
    });
  }

  private readonly rethrow = (error: unknown): never => {
    if (error instanceof WorkflowNotFoundError || error instanceof QueryNotRegisteredError)
      throw new TaskNotFoundError(this.id);
    if (!(error instanceof WorkflowFailedError)) return rethrowTyped(error);
    const how = error.cause instanceof TerminatedFailure ? 'was terminated in Temporal' : 'could not run';
    throw new TaskAbortedError(`The task "${this.id}" ${how}: ${error.cause?.message}`, { cause: error });
  };

  async describe(): Promise<WorkflowExecutionDescription> {
    const description = await this.workflows.getHandle(this.id).describe().catch(this.rethrow);
    if (description.type !== WORKFLOW_TYPE) throw new TaskNotFoundError(this.id);
    return description;
  }

  /** Changes whenever something has happened to the task. It needs no worker. */
  async historyVersion(): Promise<string> {
    const described = await this.describe();
    return `${described.runId} ${described.historyLength} ${described.status.name}`;
  }

  async result(runId?: string): Promise<TaskResult> {
    const result: TaskResult | undefined = await this.workflows.result(this.id, runId).catch(this.rethrow);
    if (!result?.events) throw new TaskNotFoundError(this.id);
    return result;
  }

  /** The query's answer while the task is open, and after that what `ofResult` makes of its result. */
  async ask<T, Args extends unknown[]>(
    query: QueryDefinition<T, Args>,
    args: Args,
    ofResult: (result: TaskResult) => T | Promise<T>,
  ): Promise<T> {
    try {
      return await this.client.withDeadline(Date.now() + this.timeoutMs, () =>
        this.workflows.getHandle(this.id).query(query, ...args),
      );
    } catch (error) {
      if (!(error instanceof QueryRejectedError)) {
        if (UNANSWERED.includes(grpcCauseOf(error)?.code ?? 0)) throw new NoWorkerError(this.id);
        return this.rethrow(error);
      }
    }
    // The query may have met a run just as it continued as new.
    const latest = await this.describe();
    if (latest.status.name === 'RUNNING') return this.ask(query, args, ofResult);
    // Of that very run: the task may be reopened by now, and its next result days away.
    return ofResult(await this.result(latest.runId));
  }

  /** `recent`, and before them whatever else follows `afterSeq`, from the pages archived in this run's history and earlier ones. */
  async withArchived(afterSeq: number, recent: TaskEvent[]): Promise<TaskEvent[]> {
    let events = recent;
    for (let runId: string | undefined; (events[0]?.seq ?? 0) > afterSeq + 1;) {
      const archive = await this.archiveOf(runId);
      const firstSeq = events[0]?.seq ?? 0;
      events = [...archive.events.filter(({ seq }) => seq < firstSeq), ...events];
      runId = archive.earlierRunId;
      if (!runId) break;
    }
    return events.filter(({ seq }) => seq > afterSeq);
  }

  /** The pages of events in one run's history. A long task outlives the namespace's retention of its first runs. */
  private async archiveOf(runId: string | undefined): Promise<Archive> {
    try {
      return await readArchive(this.client, this.id, runId);
    } catch (error) {
      return runId && error instanceof WorkflowNotFoundError ? { events: [] } : this.rethrow(error);
    }
  }
}
