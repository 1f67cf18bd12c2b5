import type { VNode } from 'preact';
import type { Logs as LogList } from '../../api/shapes.js';
import { useQuery, useResource } from '../hooks.js';
import { Select } from '../parts/fields.js';
import { Awaited, Empty } from '../parts/parts.js';
import { useTask } from './context.js';
import { Log } from './log.js';

export function Logs(): VNode {
  const { state, events } = useTask();
  const [query, change] = useQuery();
  const isLive = state.status === 'running';
  const path = `api/tasks/${state.id}/logs`;
  const { data, error } = useResource<LogList>(path, isLive ? 1000 : 10_000);
  if (!data) return <Awaited what="the logs" error={error} />;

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
        <Log key={`${log.name} ${part}`} path={`${path}/${encodeURIComponent(log.name)}`} part={part} isLive={isLive} />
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
