import type { VNode } from 'preact';
import type { TaskState } from '../../../contract/index.js';
import { Icon, type IconName } from '../parts/parts.js';
import { didOf, phaseLabel, REASONS, roundTitle, type Tone } from '../words.js';
import { useTask } from './context.js';
import type { Step } from './steps.js';

const LEVELS = ['person', 'respec', 'deep', 'standard', 'initial'] as const;
type Level = (typeof LEVELS)[number];

interface Look {
  title: string;
  result: string;
  tone: Tone;
  icon: IconName;
}

export function lookOf(step: Step, state: TaskState, isLast: boolean): Look {
  if (step.kind === 'start') return { title: 'Start', result: '', tone: 'plain', icon: 'steps' };
  if (step.kind === 'hold') {
    const { hold, decision } = step;
    const isOpen = hold.number === state.hold?.number;
    const result = decision ? `${decision.by} ${didOf(decision.signal)}` : isOpen ? 'waiting' : 'not decided';
    return {
      title: `Hold ${hold.number}: ${REASONS[hold.reason].label}`,
      result,
      tone: isOpen ? 'warn' : 'done',
      icon: 'person',
    };
  }
  const title = roundTitle(step);
  const { review } = step;
  if (review?.verdict === 'needs_work')
    return {
      title,
      result: ['checks', 'ci'].includes(review.source) ? 'failed the checks' : 'needs work',
      tone: 'bad',
      icon: 'cross',
    };
  if (isLast && state.status === 'running') return { title, result: 'under way', tone: 'busy', icon: 'dots' };
  return review
    ? { title, result: 'passed review', tone: 'good', icon: 'check' }
    : { title, result: 'not reviewed', tone: 'plain', icon: 'dots' };
}

function showStep(seq: number): void {
  const details = document.getElementById(`step-${seq}`);
  details?.setAttribute('open', '');
  details?.querySelector('summary')?.focus();
}

/** Each round on the level of its phase, from left to right, and each hold at the top. */
export function Ladder(): VNode | null {
  const { steps: all, state } = useTask();
  const steps = all.filter((step) => step.kind !== 'start');
  if (steps.length === 0) return null;

  let climbed: Level = 'initial';
  const levels = steps.map((step): Level => {
    // A merge is no step of the ladder, so it stays level.
    if (step.kind === 'round' && step.phase !== 'merge') climbed = step.phase;
    return step.kind === 'hold' ? 'person' : climbed;
  });
  const shown = LEVELS.filter((level) => levels.includes(level) || !['deep', 'respec'].includes(level));
  const rows = levels.map((level) => shown.indexOf(level));
  const columns = Math.max(steps.length, 5);
  const path = rows
    .map((row, column) => (column ? `H${column}V${row + 0.5}H${column + 0.5}` : `M0.5 ${row + 0.5}`))
    .join('');

  return (
    <div class="ladder" style={{ '--rows': shown.length, '--columns': columns }}>
      <div class="ladder-levels" aria-hidden="true">
        {shown.map((level) => (
          <span key={level}>{level === 'person' ? 'A person' : phaseLabel(level)}</span>
        ))}
      </div>
      <div class="ladder-scroll">
        <div class="ladder-plot">
          <svg viewBox={`0 0 ${columns} ${shown.length}`} preserveAspectRatio="none" aria-hidden="true">
            <path d={path} />
          </svg>
          {steps.map((step, index) => {
            const { title, result, tone, icon } = lookOf(step, state, step === steps.at(-1));
            const label = `${title}, ${result}`;
            return (
              <button
                key={step.seq}
                type="button"
                class={`mark ${tone}`}
                style={{ gridRow: `${(rows[index] ?? 0) + 1}`, gridColumn: `${index + 1}` }}
                title={label}
                aria-label={label}
                onClick={() => showStep(step.seq)}
              >
                <Icon name={icon} />
              </button>
            );
          })}
        </div>
      </div>
    </div>
  );
}
