import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { Link, Route, Switch, useLocation } from 'wouter-preact';
import { printable } from '../../text/escaping.js';
import type { Me } from '../api/shapes.js';
import { post } from './api.js';
import { Icon } from './parts/parts.js';
import { AllTasks, Inbox } from './screens/lists.js';
import { NewTask } from './screens/new-task.js';
import { NotFound } from './screens/not-found.js';
import { StatsScreen } from './screens/stats.js';
import { TaskScreen } from './task/task.js';

const PLACES = { '/': 'Inbox', '/tasks': 'Tasks', '/stats': 'Stats' };

export function Shell({ me }: { me: Me }): VNode {
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  // A task's tabs are one screen.
  const screen = path.split('/').slice(0, 3).join('/');
  const shown = useRef(screen);
  useEffect(() => {
    if (shown.current === screen) return;
    shown.current = screen;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [screen]);

  return (
    <>
      <header class="bar">
        <button type="button" class="skip button" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <Link href="/" class="brand" aria-label="lastword">
          <Icon name="steps" />
          <span>lastword</span>
        </Link>
        <nav aria-label="Main">
          {Object.entries(PLACES).map(([href, label]) => (
            <Link key={href} href={href} aria-current={href === path ? 'page' : undefined}>
              {label}
            </Link>
          ))}
        </nav>
        <Link href="/new" class="button new" aria-label="New task">
          <Icon name="plus" />
          <span>New task</span>
        </Link>
      </header>
      <main ref={main} tabIndex={-1}>
        <Switch>
          <Route path="/">
            <Inbox me={me} />
          </Route>
          <Route path="/tasks">
            <AllTasks />
          </Route>
          <Route path="/new">
            <NewTask me={me} />
          </Route>
          <Route path="/stats">
            <StatsScreen />
          </Route>
          <Route path="/tasks/:id/:tab?">{({ id, tab }) => <TaskScreen key={id} id={id} tab={tab} me={me} />}</Route>
          <Route>
            <NotFound why="There is no such page." />
          </Route>
        </Switch>
      </main>
      <footer>
        <span>
          Signed in as <strong>{printable(me.user)}</strong>
        </span>
        {me.via === 'oidc' && (
          <button type="button" class="link" onClick={() => post('auth/sign-out').finally(() => location.reload())}>
            Sign out
          </button>
        )}
      </footer>
    </>
  );
}
