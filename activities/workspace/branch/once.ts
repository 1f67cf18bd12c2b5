import QuickLRU from 'quick-lru';
import type { Store } from '../../../host/git/store.js';

const answers = new QuickLRU<string, unknown>({ maxSize: 2000 });

/** Commits never change, so each question about them is put to git once. */
export async function once<T>(store: Store, question: string, ask: () => Promise<T>): Promise<T> {
  const key = `${store.commonDir} ${question}`;
  if (!answers.has(key)) answers.set(key, await ask());
  return answers.get(key) as T;
}
