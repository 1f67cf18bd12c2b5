import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Link } from 'wouter-preact';
import type { TaskEvent } from '../../../contract/index.js';
import { printable } from '../../../text/escaping.js';
import { describeRunUsage } from '../../../text/phrases.js';
import { shortCommit } from '../../../text/words.js';
import { Markdown } from '../parts/markdown.js';
import { Ago, Icon } from '../parts/parts.js';
import { didOf, judgeOf, STATUSES, sentence } from '../words.js';
import { useTask } from './context.js';
import { FindingCard } from './findings.js';
import { lookOf } from './ladder.js';
import { CheckResults, Detail, ReviewSummary } from './reports.js';
import type { Step } from './steps.js';

/** A line for the event, and what comes under it. Events that say nothing new have none. */
function tell(event: TaskEvent, taskPath: string): [line: ComponentChildren, body?: ComponentChildren] | undefined {
  const linked = (line: string, tab: string, label: string): VNode => (
    <>
      {printable(line)} <Link href={`${taskPath}/${tab}`}>{label}</Link>
    </>
  );
  switch (event.type) {
    case 'task.started':
      return [`Started from ${event.baseBranch ?? 'the base'} at ${shortCommit(event.baseCommit)}.`];
    case 'run.finished': {
      const line = `The ${event.role}, ${event.agent}, ${event.failure ? 'failed' : 'finished'}${event.usage ? ` in ${describeRunUsage(event.usage)}` : ''}.`;
      return [linked(line, `logs?run=${event.run}`, 'Transcript'), event.failure && <Detail text={event.failure} />];
    }
    case 'run.waiting':
      return [`Waited until ${new Date(event.until).toLocaleString()} to try ${event.agent} again.`];
    case 'spec':
      return [
        `The architect wrote a new spec${event.startOver ? ', to start over from the base' : ''}.`,
        event.rootCause && <Markdown text={event.rootCause} />,
      ];
    case 'commit': {
      const who = event.author === 'person' ? 'A person' : 'The worker';
      const line =
        event.commit === event.previous
          ? `${who} changed no file.`
          : linked(`${who} committed ${shortCommit(event.commit)}.`, `changes?show=${event.seq}`, 'Changes');
      return [line, event.summary && <Markdown text={event.summary} />];
    }
    case 'dispute':
      return [`The worker disputed ${event.id}.`, <Markdown text={event.reason} />];
    case 'checks':
      return [`The checks ${event.passed ? 'passed' : 'failed'}.`, <CheckResults results={event.results} />];
    case 'review':
      return [
        `${judgeOf(event)}: ${event.verdict === 'approved' ? 'approved' : 'needs work'}.`,
        <>
          <ReviewSummary review={event} />
          {event.findings.map((remark) => (
            <FindingCard key={remark.id} remark={remark} />
          ))}
        </>,
      ];
    case 'conflict':
      return [`The base branch moved to ${shortCommit(event.baseTip)}, which conflicts in ${event.paths.join(', ')}.`];
    case 'pull_request.opened':
      return [`Opened pull request #${event.number}.`];
    case 'landing':
      return [`Began to land on ${event.baseBranch}.`];
    case 'stage.passed':
      return [
        `Stage ${event.stage} was ${event.kind === 'skipped' ? 'skipped: the change touches none of its paths' : `passed by ${event.by.join(' and ')}`}.`,
      ];
    case 'hold.opened':
      return [`Stopped for ${event.hold.assignees.join(' or ')}.`, <Detail text={event.hold.detail} />];
    case 'decision.accepted':
      return [
        `${event.by} ${didOf(event.signal)}${event.to ? ` to ${event.to}` : ''}.`,
        event.comment && <Markdown text={event.comment} />,
      ];
    case 'decision.refused':
      return [`Refused ${event.signal} from ${event.by ?? 'nobody'}. ${sentence(event.reason)}`];
    case 'recipe.changed':
      return [event.changes.map(({ key, from, to }) => `${key} is now ${to} (was ${from}).`).join(' ')];
    case 'task.ended':
      return [`Ended as ${STATUSES[event.status].label.toLowerCase()}. ${event.outcome}`];
    default:
      return undefined;
  }
}

function gistOf(step: Step): string {
  if (step.kind === 'start') return '';
  const text =
    step.kind === 'hold'
      ? (step.decision?.comment ?? step.hold.detail)
      : (step.review?.summary ?? step.commit?.summary ?? '');
  return text.slice(0, 300).replace(/`|\*\*/g, '');
}

function StepItem({ step, isLast }: { step: Step; isLast: boolean }): VNode {
  const { state } = useTask();
  const [isOpen, setOpen] = useState(isLast && step.kind === 'round' && state.status === 'running');
  const { title, result, tone, icon } = lookOf(step, state, isLast);
  return (
    <details id={`step-${step.seq}`} class="step" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span class={`mark ${tone}`}>
          <Icon name={icon} />
        </span>
        <span>
          <strong>{title}</strong> <span class="quiet">{printable(result)}</span>
        </span>
        <Ago time={step.at} />
        <Icon name="chevron" />
        <span class="step-gist">{printable(gistOf(step))}</span>
      </summary>
      <ol>
        {isOpen &&
          step.events.map((event) => {
            const [line, body] = tell(event, `/tasks/${state.id}`) ?? [];
            return (
              line && (
                <li key={event.seq}>
                  <p class="quiet">{typeof line === 'string' ? printable(line) : line}</p>
                  {body}
                </li>
              )
            );
          })}
        {isLast && state.now && <li class="quiet">{printable(sentence(state.now))}</li>}
      </ol>
    </details>
  );
}

export function History(): VNode {
  const { steps } = useTask();
  return (
    <div>
      {steps.map((step) => (
        <StepItem key={step.seq} step={step} isLast={step === steps.at(-1)} />
      ))}
    </div>
  );
}
