import { createParser } from 'eventsource-parser';
import { useRef, useState } from 'preact/hooks';
import type { TaskEvent } from '../../../contract/index.js';
import type { LiveProgress, View } from '../../api/shapes.js';
import { type ApiError, asApiError, OFFLINE, request } from '../api.js';
import { RETRY_MS, sleep, useWhileVisible } from '../hooks.js';

/** The server says something every 15 seconds. */
const SILENCE_MS = 40_000;

export interface Live {
  view?: View;
  events: TaskEvent[];
  progress?: LiveProgress;
  error?: ApiError;
}

/** Hands on each message until the stream ends or falls silent. `EventSource` could not send the token. */
async function listen(
  path: string,
  signal: AbortSignal,
  onMessage: (name: string, data: never) => void,
): Promise<void> {
  const reader = (await request(path, { signal })).body?.pipeThrough(new TextDecoderStream()).getReader();
  const parser = createParser({ onEvent: ({ event = '', data }) => onMessage(event, JSON.parse(data) as never) });
  while (reader) {
    const timer = setTimeout(() => reader.cancel(), SILENCE_MS);
    const { value } = await reader.read().finally(() => clearTimeout(timer));
    if (value === undefined) return;
    parser.feed(value);
  }
}

/** A task as it stands, through lost connections and restarts of the server. */
export function useLive(id: string): Live {
  const [live, setLive] = useState<Live>({ events: [] });
  const events = useRef<TaskEvent[]>([]).current;
  useWhileVisible(
    async (signal) => {
      const set = (changes: Partial<Live>): void =>
        setLive((before) => ({
          ...before,
          ...changes,
          events: before.events.length === events.length ? before.events : [...events],
        }));
      while (!signal.aborted) {
        const error = await listen(
          `api/tasks/${encodeURIComponent(id)}/live?after=${events.at(-1)?.seq ?? 0}`,
          signal,
          (name, data) => {
            if (signal.aborted) return;
            if (name === 'event') events.push(data);
            else set({ [name]: data, error: undefined });
          },
        ).then(() => OFFLINE, asApiError);
        if (signal.aborted) return;
        set({ error });
        if (error.isFinal) return;
        await sleep(RETRY_MS);
      }
    },
    [id],
  );
  return live;
}
