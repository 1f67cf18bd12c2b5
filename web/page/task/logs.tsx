import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { printable } from '../../../text/escaping.js';
import type { Logs as LogList, LogText } from '../../api/shapes.js';
import { type ApiError, asApiError, get, withQuery } from '../api.js';
import { RETRY_MS, sleep, useResource, useWhileVisible } from '../hooks.js';
import { Empty, Loading, Select, Trouble } from '../parts/parts.js';
import { useQuery } from '../screens/filters.js';
import { useTask } from './context.js';

const EVERY_MS = 700;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colours begin with one
const COLOURS = /\x1b\[[\d;]*m/g;

function Piece({ text }: { text: string }): VNode {
  return useMemo(() => <span>{printable(text.replace(COLOURS, ''))}</span>, [text]);
}

/** A log from `from` or near its end, which grows while the task runs. */
function Text({ path, part, isLive }: { path: string; part: string; isLive: boolean }): VNode {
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

  if (!pages) return error ? <Trouble error={error} /> : <Loading what="the log" />;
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
          <Piece key={page.from} text={page.text} />
        ))}
        {pages.length === 0 && (
          <span class="quiet">{isLive ? 'Nothing has been written yet.' : 'Nothing was written.'}</span>
        )}
      </pre>
    </>
  );
}

export function Logs(): VNode {
  const { state, events } = useTask();
  const [query, change] = useQuery();
  const isLive = state.status === 'running';
  const path = `api/tasks/${state.id}/logs`;
  const { data, error } = useResource<LogList>(path, isLive ? 1000 : 10_000);
  if (!data) return error ? <Trouble error={error} /> : <Loading what="the logs" />;

  // The task knows of every run, wherever it ran.
  const elsewhere = events
    .filter((event) => event.type === 'run.started')
    .filter(({ run }) => !data.logs.some((log) => log.run === run))
    .map(({ run, role, agent }) => ({
      name: `run-${run}`,
      title: `run ${run}, ${role}, ${agent} (not on this host)`,
      run,
      hasPrompt: false,
    }));
  const all = [...elsewhere, ...data.logs];
  if (all.length === 0 && !query.log) return <Empty icon="tray" title="Nothing has run yet" />;

  const isWanted = ({ name, run }: (typeof all)[number]): boolean =>
    query.log === 'checks'
      ? name.endsWith('_checks.log')
      : query.log
        ? name === query.log
        : !query.run || run === Number(query.run);
  const log = all.findLast(isWanted);
  const part = log?.hasPrompt && query.part === 'prompt' ? 'prompt' : 'transcript';
  const isUnderWay = isLive && !!log && !events.some((event) => event.type === 'run.finished' && event.run === log.run);
  const options = all.map(({ name, title }): [string, string] => [name, title]);
  return (
    <>
      <div class="filters wide-first">
        <Select
          label="Log"
          value={query.log || query.run ? (log?.name ?? '') : ''}
          options={[['', `The latest: ${all.at(-1)?.title ?? 'none'}`], ...options]}
          onValue={(name) => change({ log: name, run: undefined })}
        />
        {log?.hasPrompt && (
          <Select
            label="Part"
            value={part}
            options={[
              ['transcript', 'Transcript'],
              ['prompt', 'Prompt'],
            ]}
            onValue={(value) => change({ part: value })}
          />
        )}
      </div>
      {log && data.logs.includes(log) ? (
        <Text
          key={`${log.name} ${part}`}
          path={`${path}/${encodeURIComponent(log.name)}`}
          part={part}
          isLive={isLive}
        />
      ) : (
        <Empty
          icon="tray"
          title={isUnderWay ? 'This run is starting, or is on another host' : 'This transcript is on another host'}
        >
          <p>
            Logs stay on the host that ran the step, until they are older than <code>keepLogs</code>. Read it there with{' '}
            <code>lastword logs {state.id}</code>.
          </p>
        </Empty>
      )}
    </>
  );
}
