import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { useTitle } from '../hooks.js';
import { Notice, Output, Section } from '../parts/parts.js';
import { allStored } from '../storage.js';
import { type Draft, typedIn } from '../task/draft.js';
import type { Form } from './new-task.js';

function unsentTexts(): { key: string; title: string; text: string }[] {
  return [
    ...allStored<Draft>('draft').map(([key, draft]) => ({
      key,
      title: `For ${key.split(' ').at(-1)}`,
      text: typedIn(draft),
    })),
    ...allStored<Form>('new').map(([key, { request, spec }]) => ({
      key,
      title: 'A new task',
      text: `${request}\n\n${spec}`.trim(),
    })),
  ].filter(({ text }) => text);
}

/**
 * The same page at the host's new name, for a bookmark, an old link or a tab that outlived the server. What was typed
 * here is shown to be copied: the new origin can take nothing from this one, where anyone may have left a script.
 */
export function Moved({ hostname, linkProblem }: { hostname: string; linkProblem?: string }): VNode | null {
  useTitle('Moved');
  const [unsent, setUnsent] = useState(unsentTexts);
  const { href } = Object.assign(new URL(location.href), { hostname });
  const hasNothingToSay = unsent.length === 0 && !linkProblem;
  useEffect(() => {
    if (hasNothingToSay) location.replace(href);
  }, [hasNothingToSay]);
  if (hasNothingToSay) return null;

  const discard = (): void => {
    for (const { key } of unsent) localStorage.removeItem(key);
    setUnsent([]);
  };
  return (
    <main class="page narrow">
      <h1>The page has a new address</h1>
      {linkProblem && (
        <Notice tone="bad" role="alert">
          {linkProblem}
        </Notice>
      )}
      <p class="quiet">
        It gets one each time its server starts.
        {unsent.length > 0 && ' What you had typed and not sent stays here, for you to copy.'}
      </p>
      {unsent.map(({ key, title, text }) => (
        <Section key={key} title={title}>
          <Output text={text} />
        </Section>
      ))}
      <div class="actions">
        {unsent.length > 0 && (
          <button type="button" class="button" onClick={discard}>
            Discard
          </button>
        )}
        <a class="button primary busy" href={href}>
          Go to the new address
        </a>
      </div>
    </main>
  );
}
