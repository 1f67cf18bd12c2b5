import type { Store } from '../../../host/git/store.js';
import { memoryOf } from '../../../host/memory.js';

const answers = memoryOf<unknown>(2000);

/** Commits never change, so each question about them is put to git once. */
export async function once<T>(store: Store, question: string, ask: () => Promise<T>): Promise<T> {
  return (await answers(`${store.commonDir} ${question}`, ask)) as T;
}
