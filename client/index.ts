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
export { type ConnectOptions, connect, type Lastword, type StartOptions } from './lastword.js';
export type { Filter, Page, Paging } from './lists.js';
export type { Stats } from './stats.js';
export type { EventOptions, TaskHandle, TaskHandle as Task } from './task.js';
