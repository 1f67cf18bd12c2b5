import { outputOf } from './process/capture.js';

const TIMEOUT_MS = 60 * 60 * 1000;

/** Copies a file or a folder to a path that is free. Links stay links, and modes and times stay too. */
export async function copyTree(source: string, target: string, signal?: AbortSignal): Promise<void> {
  // Node's own copy takes many times as long over a large folder, and cannot be cancelled.
  await outputOf(['cp', '-RPp', '--', source, target], { cwd: '/', signal, timeoutMs: TIMEOUT_MS });
}
