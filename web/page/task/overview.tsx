import type { VNode } from 'preact';
import type { TaskState } from '../../../contract/index.js';
import { printable } from '../../../text/escaping.js';
import { describeLeftOut } from '../../../text/phrases.js';
import { shortCommit } from '../../../text/words.js';
import { Markdown } from '../parts/markdown.js';
import { Empty, Notice, Section } from '../parts/parts.js';
import { judgeOf } from '../words.js';
import { useTask } from './context.js';
import { FindingCard, ReviewSummary } from './findings.js';
import { History } from './history.js';
import { Ladder } from './ladder.js';

/** What someone who approves has to know, and would not see in the diff at a glance. */
function cautionsOf(state: TaskState): [what: string, items: string[]][] {
  const { moved, hold } = state;
  const lists: [string, string[]][] = [
    [
      `It changes protected paths${state.onBranch ? '' : ', so it stays off the branch unless a person approves it'}`,
      state.protectedPaths,
    ],
    ['It changes existing tests', state.touchedTests],
    ['It changes what the checks run', state.touchedChecks],
    [`It conflicts with ${state.baseBranch ?? 'the base'}`, moved.conflicts],
    ['Left out of the commit', state.leftOut.map(describeLeftOut)],
    ['Not committed, since git ignores them', state.ignoredFiles],
    ["Agents' code runs with no sandbox", state.sandboxesOff.map((key) => `${key}: false`)],
  ];
  const remarks = [
    hold &&
      moved.branch &&
      `Someone has committed to the branch, which is now at ${shortCommit(moved.branch)}. The changes include that, and no reviewer has seen it`,
    hold && state.unchangedSinceRequest && 'Changes were requested, and the files came back unchanged',
  ];
  return [
    ...remarks.flatMap((what): [string, string[]][] => (what ? [[what, []]] : [])),
    ...lists.filter(([, items]) => items.length > 0),
  ];
}

export function Cautions(): VNode | null {
  const cautions = cautionsOf(useTask().state);
  if (cautions.length === 0) return null;
  return (
    <Notice tone="warn">
      {cautions.map(([what, items]) => (
        <p key={what}>
          <strong>
            {printable(what)}
            {items.length > 0 ? ':' : '.'}
          </strong>{' '}
          {items.map((item, index) => (
            <>
              {index > 0 && ', '}
              <code>{printable(item)}</code>
            </>
          ))}
        </p>
      ))}
    </Notice>
  );
}

function Prose({ title, text }: { title: string; text: string | null }): VNode | null {
  return text ? (
    <Section title={title}>
      <div class="card padded">
        <Markdown text={text} />
      </div>
    </Section>
  ) : null;
}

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

export function Spec(): VNode {
  const { request, spec, rootCause, title, description } = useTask().state;
  return (
    <>
      <Prose title="Request" text={request} />
      {spec ? (
        <Prose title="Spec" text={spec} />
      ) : (
        <Empty icon="tray" title="There is no spec">
          <p>The worker goes by the request alone.</p>
        </Empty>
      )}
      <Prose title="Why the spec was rewritten" text={rootCause} />
      <Prose title="The worker's description of the change" text={[title, description].filter(Boolean).join('\n\n')} />
    </>
  );
}
