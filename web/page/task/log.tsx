import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { printable } from '../../../text/escaping.js';
import type { LogText } from '../../api/shapes.js';
import { type ApiError, asApiError, get, withQuery } from '../api.js';
import { RETRY_MS, sleep, useWhileVisible } from '../hooks.js';
import { Awaited, Trouble } from '../parts/parts.js';

const EVERY_MS = 700;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colours begin with one
const COLOURS = /\x1b\[[\d;]*m/g;

function Chunk({ text }: { text: string }): VNode {
  return useMemo(() => <span>{printable(text.replace(COLOURS, ''))}</span>, [text]);
}

/** A log from `from` or near its end, which grows while the task runs. */
export function Log({ path, part, isLive }: { path: string; part: string; isLive: boolean }): VNode {
  const [from, setFrom] = useState(part === 'prompt' ? 0 : undefined);
  const [{ pages, error }, setRead] = useState<{ pages?: LogText[]; error?: ApiError }>({});
  const read = useMemo((): LogText[] => [], [from]);
  useWhileVisible(
    async (signal) => {
      while (!signal.aborted) {
        try {
          const page = await get<LogText>(withQuery(path, { part, from: read.at(-1)?.next ?? from }), signal);
          if (signal.aborted) return;
          if (page.text) read.push(page);
          setRead({ pages: [...read] });
          if (page.next < page.size) continue;
          if (!isLive) return;
          await sleep(EVERY_MS);
        } catch (thrown) {
          if (signal.aborted) return;
          setRead((before) => ({ ...before, error: asApiError(thrown) }));
          if (asApiError(thrown).isFinal) return;
          await sleep(RETRY_MS);
        }
      }
    },
    [read, isLive],
  );

  const box = useRef<HTMLPreElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current && from === undefined) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [pages?.length, from]);
  const noteScroll = ({
    currentTarget: { scrollHeight, scrollTop, clientHeight },
  }: {
    currentTarget: HTMLElement;
  }): void => {
    follows.current = scrollHeight - scrollTop - clientHeight < 40;
  };

  if (!pages) return <Awaited what="the log" error={error} />;
  return (
    <>
      <Trouble error={error} />
      {!!pages[0]?.from && (
        <p class="quiet">
          This is the end of a long log.{' '}
          <button type="button" class="link" onClick={() => setFrom(0)}>
            Show it from the start
          </button>
        </p>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it */}
      <pre ref={box} class="output log" tabIndex={0} onScroll={noteScroll}>
        {pages.map((page) => (
          <Chunk key={page.from} text={page.text} />
        ))}
        {pages.length === 0 && (
          <span class="quiet">{isLive ? 'Nothing has been written yet.' : 'Nothing was written.'}</span>
        )}
      </pre>
    </>
  );
}
