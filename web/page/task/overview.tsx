import type { VNode } from 'preact';
import { printable } from '../../../text/escaping.js';
import { Markdown, Prose } from '../parts/markdown.js';
import { Section } from '../parts/parts.js';
import { judgeOf } from '../words.js';
import { useTask } from './context.js';
import { FindingCard } from './findings.js';
import { History } from './history.js';
import { Ladder } from './ladder.js';
import { ReviewSummary } from './reports.js';

export function Overview(): VNode {
  const { state, steps, title } = useTask();
  const { findings, followUps, latestReview: review, workerSummary, rootCause } = state;
  const isTitle = state.request === title;
  const taskPath = `/tasks/${state.id}`;
  return (
    <>
      {state.hold?.reason === 'plan' && <Prose title="The plan" text={state.spec} />}
      {findings.length > 0 && (
        <Section title="Open findings">
          {findings.map((finding) => (
            <FindingCard key={finding.id} remark={finding} taskPath={taskPath} />
          ))}
        </Section>
      )}
      {(review || workerSummary || rootCause) && (
        <Section title="Where it stands">
          <dl class="card voices">
            {workerSummary && (
              <div>
                <dt>The worker</dt>
                <dd>
                  <Markdown text={workerSummary} />
                </dd>
              </div>
            )}
            {review && (
              <div>
                <dt>
                  {printable(judgeOf(review))}
                  {review.commit !== state.commit && <small>of an earlier commit</small>}
                </dt>
                <dd>
                  <ReviewSummary review={review} />
                </dd>
              </div>
            )}
            {rootCause && (
              <div>
                <dt>The architect</dt>
                <dd>
                  <Markdown text={rootCause} />
                </dd>
              </div>
            )}
          </dl>
        </Section>
      )}
      {!isTitle && <Prose title="Request" text={state.request} />}
      {steps.length > 0 && (
        <Section title="How it got here">
          <div class="card">
            <Ladder />
            <History />
          </div>
        </Section>
      )}
      {followUps.length > 0 && (
        <Section title="Follow-ups">
          {followUps.map((remark) => (
            <FindingCard key={remark.id} remark={remark} isOverruled />
          ))}
        </Section>
      )}
    </>
  );
}
