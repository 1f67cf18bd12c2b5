import QuickLRU from 'quick-lru';

/** Gives the answer that it has for `key`, and otherwise asks. A failure is not kept. */
export type Memory<T> = (key: string, ask: () => Promise<T>) => Promise<T>;

/** For answers that never change, such as those about a commit. It keeps about the latest `maxSize`. */
export function memoryOf<T>(maxSize: number): Memory<T> {
  const answers = new QuickLRU<string, T>({ maxSize });
  return async (key, ask) => {
    const answer = answers.has(key) ? (answers.get(key) as T) : await ask();
    answers.set(key, answer);
    return answer;
  };
}
