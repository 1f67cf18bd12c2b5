import type { ComponentChildren, VNode } from 'preact';
import { Link } from 'wouter-preact';
import { printable } from '../../../text/escaping.js';
import { describeDuration } from '../../../text/phrases.js';
import { plural, shortCommit } from '../../../text/words.js';
import { Icon } from '../parts/parts.js';
import { dollars, unpricedIn } from '../words.js';
import { useTask } from './context.js';
import { CheckResults } from './reports.js';

function Stages(): VNode {
  const { policy, passes, stage: current, status } = useTask().state;
  return (
    <ul class="ticks">
      {policy.stages.map(({ name, reviewers, approvers }) => {
        const pass = passes.find(({ stage }) => stage === name);
        const isPassed = pass && pass.kind !== 'skipped';
        const open = `${name === current || status !== 'running' ? 'not passed' : 'to come'}${reviewers || approvers ? ` (${(reviewers ?? approvers)?.join(', ')})` : ''}`;
        return (
          <li key={name} class={isPassed ? 'good' : 'plain'}>
            <Icon name={isPassed ? 'check' : 'dots'} />
            <span>
              {printable(name)}{' '}
              <small>
                {printable(
                  isPassed
                    ? `passed${pass.by.length > 0 ? ` by ${pass.by.join(' and ')}` : ''}`
                    : pass
                      ? 'skipped'
                      : open,
                )}
              </small>
            </span>
          </li>
        );
      })}
    </ul>
  );
}

export function Facts(): VNode {
  const { state, temporalUrl } = useTask();
  const { id, checks, usage, commit, mergeCommit, baseBranch, after, moved } = state;
  const facts: Record<string, ComponentChildren> = {
    Checks:
      checks.results.length > 0 ? (
        <>
          <CheckResults results={checks.results} />
          <Link href={`/tasks/${id}/logs?log=checks`}>Output</Link>
        </>
      ) : checks.status === 'none' ? (
        'None are configured'
      ) : (
        'Not run on this commit'
      ),
    Stages: <Stages />,
    Cost: (
      <>
        {dollars(usage.usd)}{' '}
        <small>
          {plural(usage.runs, 'agent run')} in {describeDuration(usage.ms)}
          {unpricedIn(usage)}
        </small>
      </>
    ),
    Branch: (
      <>
        <code>{state.branch}</code>{' '}
        {commit && (
          <small>
            at <code>{shortCommit(commit)}</code>
          </small>
        )}
      </>
    ),
    Base: baseBranch && (
      <>
        <code>{printable(baseBranch)}</code> {moved.base && !mergeCommit && <small>has moved since</small>}
      </>
    ),
    Landed: mergeCommit && <code>{shortCommit(mergeCommit)}</code>,
    After: after && <Link href={`/tasks/${after}`}>{after}</Link>,
    Responsible: printable(state.responsibleUserId ?? state.createdByUserId ?? 'Nobody'),
    Operators: temporalUrl && (
      <a href={temporalUrl} target="_blank" rel="noopener noreferrer">
        Temporal UI
      </a>
    ),
  };
  return (
    <section class="card facts" aria-label="Details">
      <dl>
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
    </section>
  );
}
