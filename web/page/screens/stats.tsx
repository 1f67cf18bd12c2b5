import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Stats } from '../../../client/index.js';
import type { Status } from '../../../contract/index.js';
import { describeDuration } from '../../../text/phrases.js';
import { plural } from '../../../text/words.js';
import { withQuery } from '../api.js';
import { useQuery, useResource, useTitle } from '../hooks.js';
import { Empty, Loading, Notice, Trouble } from '../parts/parts.js';
import { dollars, PHASE_LABELS, STATUSES, unpricedIn } from '../words.js';
import type { Bar } from './bar-chart.js';
import { Since } from './filters.js';

const EVERY_MS = 10_000;
const BAR_PIXELS = 30;

function BarChart({ title, bars }: { title: string; bars: Bar[] }): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const theme = matchMedia('(prefers-color-scheme: dark)');
    let [isWanted, erase] = [true, (): void => {}];
    const draw = async (): Promise<void> => {
      const { drawBars } = await import('./bar-chart.js');
      erase();
      if (isWanted && canvas.current) erase = drawBars(canvas.current, bars);
    };
    void draw();
    theme.addEventListener('change', draw);
    return () => {
      isWanted = false;
      erase();
      theme.removeEventListener('change', draw);
    };
  }, [JSON.stringify(bars)]);
  return (
    <section class="card padded chart">
      <h2>{title}</h2>
      {bars.length === 0 ? (
        <p class="quiet">None yet.</p>
      ) : (
        <div style={{ height: `${(bars.length + 0.6) * BAR_PIXELS}px` }}>
          <canvas
            ref={canvas}
            role="img"
            aria-label={bars.map(({ label, count }) => `${label}: ${plural(count, 'task')}`).join(', ')}
          />
        </div>
      )}
    </section>
  );
}

function Figures({ tasks, outcomes, rounds, approvedInPhase, usage, medianDurationMs, waitedMs, hint }: Stats): VNode {
  const tiles = [
    ['Tasks', tasks.toLocaleString(), `${outcomes.waiting ?? 0} waiting, ${outcomes.running ?? 0} running`],
    ['Median task', medianDurationMs === null ? 'None yet' : describeDuration(medianDurationMs), 'from start to end'],
    ['Waiting for people', describeDuration(waitedMs), 'in all holds together'],
    ['Cost', dollars(usage.usd), `${plural(usage.runs, 'agent run')}${unpricedIn(usage)}`],
  ];
  const some = (bars: Bar[]): Bar[] => bars.filter(({ count }) => count > 0);
  return (
    <>
      <dl class="tiles">
        {tiles.map(([name, value, note]) => (
          <div key={name} class="card padded">
            <dt>{name}</dt>
            <dd>
              {value}
              <small>{note}</small>
            </dd>
          </div>
        ))}
      </dl>
      {hint && <Notice tone="warn">{hint}</Notice>}
      <BarChart
        title="Outcomes"
        bars={some(
          Object.entries(STATUSES).map(([status, words]) => ({ ...words, count: outcomes[status as Status] ?? 0 })),
        )}
      />
      <div class="columns">
        <BarChart
          title="Rounds of each finished task"
          bars={Object.entries(rounds).map(([number, count]) => ({
            label: plural(Number(number), 'round'),
            count,
            tone: 'busy',
          }))}
        />
        <BarChart
          title="The phase that got the approval"
          bars={some(
            PHASE_LABELS.map(([phase, label]) => ({
              label,
              count: approvedInPhase[phase] ?? 0,
              tone: 'good',
            })),
          )}
        />
      </div>
    </>
  );
}

export function StatsScreen(): VNode {
  useTitle('Stats');
  const [{ since }] = useQuery();
  const { data, error } = useResource<Stats>(withQuery('api/stats', { since }), EVERY_MS);
  return (
    <div class="page narrow">
      <div class="spread">
        <h1>Stats</h1>
        <Since />
      </div>
      <Trouble error={error} />
      {!data && !error && <Loading what="the figures" />}
      {data && (data.tasks > 0 ? <Figures {...data} /> : <Empty icon="steps" title="No tasks in this time" />)}
    </div>
  );
}
