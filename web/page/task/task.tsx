import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { Link } from 'wouter-preact';
import { printable } from '../../../text/escaping.js';
import { titleOf } from '../../../text/title.js';
import { plural } from '../../../text/words.js';
import type { Me, View } from '../../api/shapes.js';
import { ApiError } from '../api.js';
import { useTitle } from '../hooks.js';
import { Ago, Awaited, LineCounts, Pill, Trouble } from '../parts/parts.js';
import { NotFound } from '../screens/not-found.js';
import { STATUSES } from '../words.js';
import { Cautions } from './cautions.js';
import { Changes } from './changes/changes.js';
import { TaskContext } from './context.js';
import { Decide } from './decide.js';
import { useDraft } from './draft.js';
import { Facts } from './facts.js';
import { type Live, useLive } from './live.js';
import { Logs } from './logs.js';
import { Overview } from './overview.js';
import { Spec } from './spec.js';
import { Standing } from './standing.js';
import { stepsOf } from './steps.js';

const TABS = [
  { name: '', label: 'Overview', Content: Overview },
  { name: 'changes', label: 'Changes', Content: Changes },
  { name: 'spec', label: 'Spec', Content: Spec },
  { name: 'logs', label: 'Logs', Content: Logs },
] as const;

interface TaskProps {
  id: string;
  tab?: string;
  me: Me;
}

function Task({ id, tab, me, view, events, progress, error }: TaskProps & Live & { view: View }): VNode {
  const { state } = view;
  const title = useMemo(() => titleOf(state.request, 140), [state.request]);
  const steps = useMemo(() => stepsOf(events), [events]);
  const drafting = useDraft(me, state, events);
  const { label, tone } = STATUSES[state.status];
  useTitle(`${label}: ${title}`);
  const current = TABS.find(({ name }) => name === tab) ?? TABS[0];
  return (
    <TaskContext.Provider value={{ ...view, ...drafting, me, title, events, steps }}>
      {error && (
        <div class="floating">
          <Trouble error={error} />
        </div>
      )}
      <div class="page task">
        <div class="heading">
          <h1>{title}</h1>
          <p class="meta">
            <Pill tone={tone}>{label}</Pill>
            <code>{id}</code>
            <span>
              started <Ago time={state.startedAt} />
              {state.createdByUserId && ` by ${printable(state.createdByUserId)}`}
            </span>
            {state.pullRequest && (
              <a href={state.pullRequest.url} target="_blank" rel="noopener noreferrer">
                Pull request #{state.pullRequest.number}
              </a>
            )}
            {state.change.files > 0 && (
              <span>
                {plural(state.change.files, 'file')} <LineCounts {...state.change} />
              </span>
            )}
          </p>
        </div>
        <div class="task-top stack">
          <Standing progress={progress} />
          <Cautions />
        </div>
        <div class="task-side">
          <Decide />
          <Facts />
        </div>
        <div class="task-main stack">
          <nav class="tabs" aria-label="Task">
            {TABS.map(({ name, label }) => (
              <Link
                key={name}
                href={`/tasks/${id}${name && `/${name}`}`}
                aria-current={name === current.name ? 'page' : undefined}
              >
                {label}
                {name === 'changes' && state.change.files > 0 && <span class="count">{state.change.files}</span>}
              </Link>
            ))}
          </nav>
          <current.Content />
        </div>
      </div>
    </TaskContext.Provider>
  );
}

export function TaskScreen(props: TaskProps): VNode {
  const live = useLive(props.id);
  const error = live.error ?? (live.progress?.problem ? new ApiError(503, live.progress.problem) : undefined);
  if (live.view) return <Task {...props} {...live} view={live.view} error={error} />;
  if (error?.isFinal) return <NotFound why={error.message} />;
  return (
    <div class="page narrow">
      <h1>{printable(props.id)}</h1>
      <Awaited what="the task" error={error} />
    </div>
  );
}
