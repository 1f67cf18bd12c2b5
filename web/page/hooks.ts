import { useEffect, useState } from 'preact/hooks';
import { useLocation, useSearch } from 'wouter-preact';
import { type ApiError, asApiError, get, withQuery } from './api.js';

export const RETRY_MS = 1500;

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Runs `work` while the page can be seen. A browser has six connections to a host, and hidden tabs must not take them. */
export function useWhileVisible(work: (signal: AbortSignal) => Promise<void>, inputs: unknown[]): void {
  useEffect(() => {
    let running: AbortController | undefined;
    const update = (): void => {
      running?.abort();
      running = new AbortController();
      if (!document.hidden) void work(running.signal);
    };
    update();
    document.addEventListener('visibilitychange', update);
    return () => {
      running?.abort();
      document.removeEventListener('visibilitychange', update);
    };
  }, inputs);
}

export interface Resource<T> {
  /** The last good answer, also while there is an error. */
  data?: T;
  error?: ApiError;
}

/** What `path` answers, asked again every `everyMs` and after a failure. */
export function useResource<T>(path: string | undefined, everyMs?: number): Resource<T> {
  const [last, setLast] = useState<Resource<T> & { path?: string }>({});
  const current = last.path === path ? last : {};
  const isSettled = !everyMs && current.data !== undefined;
  useWhileVisible(
    async (signal) => {
      while (path && !isSettled && !signal.aborted) {
        try {
          const data = await get<T>(path, signal);
          if (!signal.aborted) setLast({ path, data });
          if (!everyMs) return;
          await sleep(everyMs);
        } catch (thrown) {
          if (signal.aborted) return;
          const error = asApiError(thrown);
          setLast((before) => ({ path, error, data: before.path === path ? before.data : undefined }));
          if (error.isFinal) return;
          await sleep(error.status ? 4 * RETRY_MS : RETRY_MS);
        }
      }
    },
    [path, everyMs, isSettled],
  );
  return current;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · lastword`;
  }, [title]);
}

type Query = Record<string, string | undefined>;

/** The address's query, and a way to change it. Any change goes back to the first page. */
export function useQuery(): [Query, (changes: Query) => void] {
  const [path, navigate] = useLocation();
  // The hook's own value is decoded once already.
  useSearch();
  const query: Query = Object.fromEntries(new URLSearchParams(location.search));
  return [query, (changes) => navigate(withQuery(path, { ...query, cursor: undefined, ...changes }))];
}
