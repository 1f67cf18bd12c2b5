import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { DecisionName } from '../../../contract/index.js';
import { printable } from '../../../text/escaping.js';
import { plural } from '../../../text/words.js';
import { Field } from '../parts/fields.js';
import { DECISIONS } from '../words.js';
import { useTask } from './context.js';
import { commentOf, writtenLines } from './draft.js';

/** The rest are behind a button. */
const LIKELY = 3;

export function Fields({ signal }: { signal: DecisionName }): VNode {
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

export function LineComments(): VNode | null {
  const { draft, edit } = useTask();
  const written = writtenLines(draft);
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

export function Choices({ onChoose }: { onChoose(): void }): VNode {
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
