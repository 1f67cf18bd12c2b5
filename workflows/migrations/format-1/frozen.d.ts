import type { TaskResult } from '../../../contract/index.js';

export function reviewLoop(input: unknown, handover?: unknown): Promise<TaskResult>;
