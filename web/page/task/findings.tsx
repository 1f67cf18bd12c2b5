import type { VNode } from 'preact';
import { Link } from 'wouter-preact';
import type { Finding, Remark } from '../../../contract/index.js';
import { printable } from '../../../text/escaping.js';
import { describeStanding } from '../../../text/phrases.js';
import { withQuery } from '../api.js';
import { Markdown } from '../parts/markdown.js';
import { Pill } from '../parts/parts.js';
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
