export { RateLimitError } from '../activities/agents/errors.js';
export type { ArchitectReply, ReviewerReply, WorkerReply } from '../contract/index.js';
export type { ConfigInput } from '../project/config/schema.js';
export type { AgentFunction, AgentRun } from '../project/settings.js';
export { createWorker, type LastwordWorker, type WorkerOptions } from './create-worker.js';
