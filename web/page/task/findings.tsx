import type { VNode } from 'preact';
import { Link } from 'wouter-preact';
import type { CheckReport, Finding, Remark, Review } from '../../../contract/index.js';
import { printable } from '../../../text/escaping.js';
import { describeDuration, describeStanding } from '../../../text/phrases.js';
import { withQuery } from '../api.js';
import { Markdown } from '../parts/markdown.js';
import { Icon, Output, Pill } from '../parts/parts.js';
import { sentence } from '../words.js';

interface FindingProps {
  remark: Remark | Finding;
  /** Its place links to the diff of the task at this path. */
  taskPath?: string;
  isOverruled?: boolean;
}

export function FindingCard({ remark, taskPath, isOverruled }: FindingProps): VNode {
  const { id, severity, message, file, line } = remark;
  const tone = severity === 'blocker' && !isOverruled ? 'bad' : 'plain';
  const place = file && (
    <code>
      {printable(file)}
      {line ? `:${line}` : ''}
    </code>
  );
  const finding = 'reviewer' in remark ? remark : undefined;
  return (
    <div class={`finding ${tone}`} data-finding={id} tabIndex={-1}>
      <p class="finding-head">
        <Pill tone={tone}>
          {severity === 'note' ? 'Note' : isOverruled ? 'Overruled' : 'Blocker'} {printable(id)}
        </Pill>
        {place && taskPath ? <Link href={withQuery(`${taskPath}/changes`, { finding: id })}>{place}</Link> : place}
      </p>
      <Markdown text={message} />
      {finding?.dispute && (
        <blockquote>
          <strong>
            {finding.dispute.upheld ? 'The worker disputed it, and the reviewer upheld it' : 'The worker disputes it'}
          </strong>
          <Markdown text={finding.dispute.reason} />
        </blockquote>
      )}
      {finding && <small>{printable(sentence(describeStanding(finding)))}</small>}
    </div>
  );
}

/** Only reviewers write prose. Any other review quotes programs and paths. */
export function ReviewSummary({ review }: { review: Review }): VNode {
  return review.source === 'reviewers' ? <Markdown text={review.summary} /> : <Output text={review.summary} />;
}

/** It may be an agent's question or a program's output, so it keeps its lines and is not read as Markdown. */
export function HoldDetail({ text }: { text: string }): VNode {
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
