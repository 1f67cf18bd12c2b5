export { RateLimitError } from '../activities/agents/errors.js';
export type { AgentFunction, AgentRun } from '../activities/settings.js';
export type { ArchitectReply, ReviewerReply, WorkerReply } from '../workflows/contract/index.js';
export type { ConfigInput } from './config/schema.js';
export { createWorker, type LastwordWorker, type WorkerOptions } from './create-worker.js';
