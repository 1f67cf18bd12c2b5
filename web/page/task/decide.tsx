import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { TaskState } from '../../../contract/index.js';
import { printable } from '../../../text/escaping.js';
import { plural, shortCommit } from '../../../text/words.js';
import { commitOnScreen } from '../../api/commit-on-screen.js';
import { Icon, Notice, Output } from '../parts/parts.js';
import { DECISIONS, didOf, STATUSES } from '../words.js';
import { useTask } from './context.js';
import { Choices, Fields, LineComments } from './decision-form.js';
import { seenOf, typedIn, writtenLines } from './draft.js';
import { useSending } from './sending.js';

const DONE_MS = 10_000;

function subjectOf(state: TaskState): string {
  const commit = commitOnScreen(state);
  return [state.hold && `hold ${state.hold.number}`, commit && `commit ${shortCommit(commit)}`]
    .filter(Boolean)
    .join(', ');
}

/** The task is no longer as it was when the person began. Nothing is sent until they say that they have seen that. */
function Stale({ canGoOn }: { canGoOn: boolean }): VNode {
  const { state, events, draft, edit } = useTask();
  const others = events.flatMap((event) =>
    event.type === 'decision.accepted' && event.seq > (draft.seen?.seq ?? 0)
      ? `${event.by} ${didOf(event.signal)}. `
      : [],
  );
  const now = state.hold ? `at ${subjectOf(state)}` : STATUSES[state.status].label.toLowerCase();
  return (
    <Notice tone="warn" role="alert">
      <p>
        <strong>This task changed while you were deciding.</strong> {printable(others.slice(-3).join(''))}It is now{' '}
        {now}. Nothing of yours was applied{typedIn(draft) && ', and what you wrote is kept'}.
      </p>
      {canGoOn && (
        <button type="button" class="button" onClick={() => edit({ seen: seenOf(state) })}>
          I have looked at it again
        </button>
      )}
    </Notice>
  );
}

/** Beside the task on a wide screen, and a sheet at the bottom of a narrow one. */
export function Decide(): VNode | null {
  const { state, choices, draft, discard } = useTask();
  const { isSending, answer, send, dismiss } = useSending();
  const [isOpen, setOpen] = useState(false);
  const [panel, toggle] = [useRef<HTMLElement>(null), useRef<HTMLButtonElement>(null)];
  const isDone = answer?.tone === 'good';
  useEffect(() => {
    if (!isDone) return undefined;
    setOpen(false);
    // The button that had the focus is gone.
    panel.current?.focus({ preventScroll: true });
    const timer = setTimeout(dismiss, DONE_MS);
    return () => clearTimeout(timer);
  }, [isDone]);
  useEffect(() => {
    const closeIfOutside = ({ target }: Event): unknown => panel.current?.contains(target as Node) || setOpen(false);
    addEventListener('pointerdown', closeIfOutside);
    return () => removeEventListener('pointerdown', closeIfOutside);
  }, []);
  const isStale = !isSending && !!draft.seen && draft.seen.standing !== seenOf(state).standing;
  const signal =
    choices.find((choice) => choice.signal === draft.signal)?.signal ?? (isSending ? draft.signal : undefined);
  if (choices.length === 0 && !draft.seen && !answer && !state.hold) return null;

  const isMine = !!state.hold && choices.some((choice) => choice.signal === 'approve');
  const title = isMine ? 'Your decision' : 'Actions';
  const submit = (event: Event): void => {
    event.preventDefault();
    if (signal && !isStale && !isSending) void send();
  };
  const close = ({ key }: KeyboardEvent): void => {
    if (key !== 'Escape') return;
    setOpen(false);
    toggle.current?.focus();
  };
  const count = writtenLines(draft).length;
  return (
    <section
      ref={panel}
      tabIndex={-1}
      class={`decide card ${isOpen ? 'open' : ''}`}
      aria-label={title}
      onKeyDown={close}
    >
      <button
        ref={toggle}
        type="button"
        class={`decide-toggle button ${isMine && !isOpen ? 'primary busy' : ''}`}
        aria-expanded={isOpen}
        onClick={() => {
          if (isDone) dismiss();
          setOpen(!isOpen);
        }}
      >
        {isOpen ? title : `${isMine ? 'Decide' : title}${count > 0 ? ` (${plural(count, 'line comment')})` : ''}`}
        <Icon name="chevron" />
      </button>
      <h2>{title}</h2>
      <div role="status" class="decide-answer">
        {isDone && <Notice tone="good">{answer.text}</Notice>}
      </div>
      <form class="stack" onSubmit={submit}>
        {isStale && <Stale canGoOn={choices.length > 0} />}
        {state.hold && !isMine && (
          <p class="quiet">This hold is for {printable(state.hold.assignees.join(' or '))} to decide.</p>
        )}
        {choices.length > 0 && <Choices onChoose={dismiss} />}
        {signal ? (
          <Fields signal={signal} />
        ) : (
          typedIn({ ...draft, lines: [] }) && <Output text={typedIn({ ...draft, lines: [] })} />
        )}
        <LineComments />
        {answer && !isDone && (
          <Notice tone={answer.tone} role="alert">
            {printable(answer.text)}
          </Notice>
        )}
        {signal && (
          <button
            type="submit"
            class={`button primary ${DECISIONS[signal].tone}`}
            disabled={isStale}
            aria-busy={isSending}
          >
            {isSending ? 'Sending…' : DECISIONS[signal].label}
          </button>
        )}
        {draft.seen && (
          <p class="spread">
            <small>{signal && state.status !== 'running' && `For ${subjectOf(state)}`}</small>
            <button
              type="button"
              class="link"
              onClick={() => {
                discard();
                dismiss();
              }}
            >
              Discard
            </button>
          </p>
        )}
      </form>
    </section>
  );
}
