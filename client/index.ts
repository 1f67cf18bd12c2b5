export type {
  DecisionName,
  DecisionPayload,
  Finding,
  Hold,
  Phase,
  Policy,
  Progress,
  Receipt,
  Review,
  Status,
  TaskEvent,
  TaskInput,
  TaskState,
  TaskSummary,
  Undelivered,
  Usage,
  Wait,
} from '../contract/index.js';
export { LIMITS } from '../contract/index.js';
export type { Account } from '../text/index.js';
export { accountOf, accountText } from '../text/index.js';
export {
  InsideAgentError,
  InvalidInputError,
  LastwordError,
  NoWorkerError,
  TaskAbortedError,
  TaskConflictError,
  TaskNotFoundError,
  TemporalError,
} from './errors.js';
export type { EventOptions } from './events.js';
export { type ConnectOptions, connect, type Lastword } from './lastword.js';
export type { Page, Paging } from './paging.js';
export type { Filter } from './query.js';
export type { StartOptions } from './start.js';
export type { Stats } from './stats.js';
export type { TaskHandle, TaskHandle as Task } from './task.js';
