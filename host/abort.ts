import { setMaxListeners } from 'node:events';

/** For work that has to be finished whatever else is cancelled. */
export const NEVER: AbortSignal = new AbortController().signal;

/** Runs `use` with a signal that also aborts after `timeoutMs`, and tells it whether that happened. */
export async function withTimeout<T>(
  signal: AbortSignal,
  timeoutMs: number,
  use: (signal: AbortSignal, timedOut: () => boolean) => Promise<T>,
): Promise<T> {
  const limited = new AbortController();
  const timeOut = (): void => limited.abort(new Error(`timed out after ${timeoutMs / 1000}s`));
  // Node's timers hold 31 bits, and fire at once beyond that.
  const timer = setTimeout(timeOut, Math.min(timeoutMs, 2 ** 31 - 1));
  const forget = onAbort(signal, () => limited.abort(signal.reason));
  try {
    return await use(limited.signal, () => limited.signal.aborted && limited.signal.reason !== signal.reason);
  } finally {
    clearTimeout(timer);
    forget();
  }
}

/** Calls `listener` when the signal aborts, or now if it has. Returns the way to call that off. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  // Many calls share one signal, and each removes its listener.
  setMaxListeners(0, signal);
  if (signal.aborted) listener();
  else signal.addEventListener('abort', listener);
  return () => signal.removeEventListener('abort', listener);
}

/** Stops waiting for `work` when the signal aborts. The work itself goes on. */
export function untilAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const forget = onAbort(signal, () => reject(signal.reason));
    work.then(resolve, reject).finally(forget);
  });
}

/** As `Promise.all`, but a failure is thrown only once all have ended, so that no work outlives its caller. */
export async function allFinished<const Work extends readonly unknown[]>(
  work: Work,
): Promise<{ -readonly [Index in keyof Work]: Awaited<Work[Index]> }> {
  await Promise.allSettled(work);
  return await Promise.all(work);
}
