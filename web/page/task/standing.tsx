import type { VNode } from 'preact';
import { printable } from '../../../text/escaping.js';
import { describeWait } from '../../../text/phrases.js';
import type { LiveProgress } from '../../api/shapes.js';
import { Ago } from '../parts/parts.js';
import { REASONS, STATUSES, sentence } from '../words.js';
import { useTask } from './context.js';
import { Detail } from './reports.js';

/** The first thing to read: why the task stopped, what it is doing, or how it ended. */
export function Standing({ progress }: { progress?: LiveProgress }): VNode {
  const { state, reachedBase } = useTask();
  const { hold, status, now, outcome, baseBranch, endedAt } = state;
  const { label, tone } = STATUSES[status];
  const where = reachedBase === null ? '' : `, and ${reachedBase ? 'on' : 'not yet on'} ${baseBranch}`;
  const headline = hold ? REASONS[hold.reason].headline : `${label}${where}`;
  return (
    <section class={`standing ${tone}`}>
      <div role="status">
        <h2>{printable(headline)}</h2>
      </div>
      {hold && (
        <>
          <Detail text={hold.detail} />
          <p class="meta">
            <span>Waits for {printable(hold.assignees.join(' or '))}</span>
            <span>hold {hold.number}</span>
            <span>
              stopped <Ago time={hold.since} />
            </span>
          </p>
        </>
      )}
      {now && <p>{printable(now)}</p>}
      {outcome && <Detail text={outcome} />}
      {endedAt && (
        <p class="meta">
          <span>
            Ended <Ago time={endedAt} />
          </span>
        </p>
      )}
      {status === 'running' && progress?.waitingFor && <p>{sentence(describeWait(progress.waitingFor))}</p>}
      {status === 'running' &&
        progress?.doing.map(({ who, doing }) => (
          <p key={who} class="doing">
            <strong>{printable(who)}</strong> <code>{printable(doing)}</code>
          </p>
        ))}
    </section>
  );
}
