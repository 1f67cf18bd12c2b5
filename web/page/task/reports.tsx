import type { VNode } from 'preact';
import type { CheckReport, Review } from '../../../contract/index.js';
import { printable } from '../../../text/escaping.js';
import { describeDuration } from '../../../text/phrases.js';
import { Markdown } from '../parts/markdown.js';
import { Icon, Output } from '../parts/parts.js';

/** Only reviewers write prose. Any other review quotes programs and paths. */
export function ReviewSummary({ review }: { review: Review }): VNode {
  return review.source === 'reviewers' ? <Markdown text={review.summary} /> : <Output text={review.summary} />;
}

/** Why something stopped. It may be an agent's question or a program's output, so it keeps its lines and is not read as Markdown. */
export function Detail({ text }: { text: string }): VNode {
  const [first = '', ...rest] = text.split('\n\n');
  return (
    <>
      <p class="lines">{printable(first)}</p>
      {rest.length > 0 && <Output text={rest.join('\n\n')} />}
    </>
  );
}

export function CheckResults({ results }: Pick<CheckReport, 'results'>): VNode {
  return (
    <ul class="ticks">
      {results.map(({ run, passed, failsOnBase, ms, advice }) => (
        <li key={run} class={passed ? 'good' : 'bad'}>
          <Icon name={passed ? 'check' : 'cross'} />
          <span>
            <code>{printable(run)}</code>{' '}
            <small>
              {passed ? 'passed' : 'failed'} in {describeDuration(ms)}
              {failsOnBase && ', and also fails on the base'}
              {advice && `. ${printable(advice)}`}
            </small>
          </span>
        </li>
      ))}
    </ul>
  );
}
