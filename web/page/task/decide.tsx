import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { DecisionName, TaskState } from '../../../contract/index.js';
import { printable } from '../../../text/escaping.js';
import { plural, shortCommit } from '../../../text/words.js';
import { Field, Icon, Notice, Output } from '../parts/parts.js';
import { DECISIONS, didOf, STATUSES } from '../words.js';
import { commitOnScreen, useTask } from './context.js';
import { commentOf, seenOf, typedIn } from './draft.js';
import { useSending } from './sending.js';

/** The rest are behind a button. */
const LIKELY = 3;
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

function Fields({ signal }: { signal: DecisionName }): VNode {
  const { state, draft, edit } = useTask();
  const isPlan = state.hold?.reason === 'plan';
  const isEmpty = signal === 'approve' && !isPlan && state.change.files === 0 && !state.moved.branch;
  const needs = isEmpty ? 'Why nothing needs changing' : DECISIONS[signal].needs;
  const label =
    needs ?? (signal === 'resume' && state.hold?.reason === 'blocked' ? 'Your answer' : 'Comment (optional)');
  return (
    <>
      {signal === 'rescope' && (
        <Field
          label="The new request"
          rows={5}
          required
          value={draft.request ?? state.request}
          onValue={(request) => edit({ request })}
        />
      )}
      {signal === 'reassign' && (
        <Field label="Who decides instead" required value={draft.to} onValue={(to) => edit({ to })} />
      )}
      {signal === 'approve' && isPlan && (
        <Field
          label="The spec to build"
          hint="Edit it if you like."
          rows={8}
          required
          value={draft.spec ?? state.spec ?? ''}
          onValue={(spec) => edit({ spec })}
        />
      )}
      <Field
        label={label}
        rows={3}
        required={!!needs && !commentOf(draft)}
        value={draft.comment}
        onValue={(comment) => edit({ comment })}
      />
    </>
  );
}

function LineComments(): VNode | null {
  const { draft, edit } = useTask();
  const written = draft.lines.filter(({ text }) => text.trim());
  if (written.length === 0) return null;
  return (
    <details class="more">
      <summary>With {plural(written.length, 'line comment')}</summary>
      <ul class="stack">
        {written.map(({ key, path, line, text }) => (
          <li key={key}>
            <code>
              {printable(path)}:{line}
            </code>
            <p class="lines">{text}</p>
            <button
              type="button"
              class="link"
              onClick={() => edit({ lines: draft.lines.filter((other) => other.key !== key) })}
            >
              Remove
            </button>
          </li>
        ))}
      </ul>
    </details>
  );
}

function Choices({ onChoose }: { onChoose(): void }): VNode {
  const { choices, draft, edit } = useTask();
  const [showsAll, setShowsAll] = useState(false);
  const list = useRef<HTMLFieldSetElement>(null);
  useEffect(() => {
    if (showsAll) list.current?.querySelectorAll('input')[LIKELY]?.focus();
  }, [showsAll]);
  const shown = choices.filter(({ signal }, index) => showsAll || index < LIKELY || signal === draft.signal);
  const rest = choices.filter((choice) => !shown.includes(choice));
  return (
    <fieldset class="choices" ref={list}>
      <legend class="unseen">What should happen</legend>
      {shown.map(({ signal, effect }) => (
        <label key={signal} class={`choice ${DECISIONS[signal].tone}`}>
          <input
            type="radio"
            name="signal"
            checked={draft.signal === signal}
            onChange={() => {
              onChoose();
              edit({ signal });
            }}
          />
          <span>
            <strong>{DECISIONS[signal].label}</strong> <small>{printable(effect.replace(/ \(.*--.*\)$/, ''))}</small>
          </span>
        </label>
      ))}
      {rest.length > 0 && (
        <button type="button" class="link" onClick={() => setShowsAll(true)}>
          More: {rest.map(({ signal }) => DECISIONS[signal].label.toLowerCase()).join(', ')}
        </button>
      )}
    </fieldset>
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
  const count = draft.lines.filter(({ text }) => text.trim()).length;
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
