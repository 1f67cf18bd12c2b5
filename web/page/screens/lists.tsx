import type { VNode } from 'preact';
import { Link, useLocation } from 'wouter-preact';
import type { Page, TaskSummary } from '../../../client/index.js';
import { printable } from '../../../text/escaping.js';
import { plural } from '../../../text/words.js';
import type { Me } from '../../api/shapes.js';
import { withQuery } from '../api.js';
import { type Resource, useQuery, useResource, useTitle } from '../hooks.js';
import { Ago, Empty, Loading, Pill, Trouble } from '../parts/parts.js';
import { dollars, phaseLabel, REASONS, STATUSES } from '../words.js';
import { Filters } from './filters.js';

const EVERY_MS = 2000;

function Row({ task, isMine }: { task: TaskSummary; isMine: boolean }): VNode {
  const { id, title, status, hold, phase, rounds, usage, startedAt, endedAt } = task;
  return (
    <li class="row">
      <Link href={`/tasks/${id}`} class="row-title">
        {printable(title) || id}
      </Link>
      <Pill tone={STATUSES[status].tone}>{hold && isMine ? REASONS[hold.reason].label : STATUSES[status].label}</Pill>
      {hold && (
        <p class="row-why">
          {printable(isMine ? hold.detail : `${REASONS[hold.reason].label}, for ${hold.assignees.join(' or ')}`)}
        </p>
      )}
      <p class="meta">
        <code>{id}</code>
        <span>{status === 'running' ? phaseLabel(phase) : plural(rounds, 'round')}</span>
        {usage.usd !== null && <span>{dollars(usage.usd)}</span>}
        <span>
          {hold ? 'stopped' : endedAt ? 'ended' : 'started'} <Ago time={hold?.since ?? endedAt ?? startedAt} />
        </span>
      </p>
    </li>
  );
}

function List({ data, error, empty, isMine = false }: Resource<Page> & { empty: VNode; isMine?: boolean }): VNode {
  const [[query], [path]] = [useQuery(), useLocation()];
  const pageAt = (cursor: string | undefined, label: string): VNode => (
    <Link class="button" href={withQuery(path, { ...query, cursor })} onClick={() => scrollTo(0, 0)}>
      {label}
    </Link>
  );
  return (
    <>
      <Trouble error={error} />
      {!data && !error && <Loading what="tasks" />}
      {data?.tasks.length === 0 && !query.cursor && empty}
      {!!data?.tasks.length && (
        <ul class="rows card">
          {data.tasks.map((task) => (
            <Row key={task.id} task={task} isMine={isMine} />
          ))}
        </ul>
      )}
      {(query.cursor || data?.next) && (
        <nav class="actions" aria-label="Pages">
          {query.cursor && pageAt(undefined, 'First page')}
          {data?.next && pageAt(data.next, 'Next page')}
        </nav>
      )}
    </>
  );
}

export function Inbox({ me }: { me: Me }): VNode {
  const [{ cursor }] = useQuery();
  const page = useResource<Page>(withQuery('api/inbox', { cursor }), EVERY_MS);
  const count = page.data?.tasks.length ?? 0;
  const isPart = cursor || page.data?.next;
  useTitle(count > 0 ? `(${count}${isPart ? '+' : ''}) Inbox` : 'Inbox');
  const waiting = isPart ? 'These tasks wait' : `${plural(count, 'task')} ${count === 1 ? 'waits' : 'wait'}`;
  const empty = (
    <Empty icon="tray" title="Nothing waits for you">
      <p>When a task needs a decision from {printable(me.user)}, it shows up here.</p>
      <Link href="/tasks" class="button">
        See all tasks
      </Link>
    </Empty>
  );
  return (
    <div class="page narrow">
      <div class="heading">
        <h1>Inbox</h1>
        <p class="quiet" role="status">
          {count > 0 && `${waiting} for you${count > 1 ? ', oldest first' : ''}.`}
        </p>
      </div>
      <List {...page} empty={empty} isMine />
    </div>
  );
}

export function AllTasks(): VNode {
  useTitle('Tasks');
  const [{ status, phase, assignee, since, cursor }] = useQuery();
  const page = useResource<Page>(withQuery('api/tasks', { status, phase, assignee, since, cursor }), EVERY_MS);
  const empty =
    status || phase || assignee || since ? (
      <Empty icon="tray" title="No task matches">
        <Link href="/tasks" class="button">
          Clear the filters
        </Link>
      </Empty>
    ) : (
      <Empty icon="steps" title="No tasks yet">
        <p>Say what you want changed. One agent writes it, and another reviews it.</p>
        <Link href="/new" class="button primary busy">
          Start a task
        </Link>
      </Empty>
    );
  return (
    <div class="page narrow">
      <h1>Tasks</h1>
      <Filters />
      <List {...page} empty={empty} />
    </div>
  );
}
