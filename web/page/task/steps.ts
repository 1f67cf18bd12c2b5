import type { Hold, Phase, TaskEvent } from '../../../contract/index.js';

type EventOf<Type extends TaskEvent['type']> = Extract<TaskEvent, { type: Type }>;

/** A round or a hold, with the events up to the next one. */
export type Step = { seq: number; at: string; events: TaskEvent[] } & (
  | { kind: 'start' }
  | {
      kind: 'round';
      round: number;
      phase: Phase;
      agent: string;
      commit?: EventOf<'commit'>;
      review?: EventOf<'review'>;
    }
  | { kind: 'hold'; hold: Hold; decision?: EventOf<'decision.accepted'> }
);

export function stepsOf(events: TaskEvent[]): Step[] {
  const steps: Step[] = [];
  for (const event of events) {
    const common = { seq: event.seq, at: event.at, events: [] };
    if (event.type === 'phase')
      steps.push({ ...common, kind: 'round', round: event.round, phase: event.phase, agent: event.agent });
    else if (event.type === 'hold.opened') steps.push({ ...common, kind: 'hold', hold: event.hold });
    else if (steps.length === 0) steps.push({ ...common, kind: 'start' });

    const step = steps.at(-1) as Step;
    step.events.push(event);
    // A review may come after a hold, and is still of the round before.
    const round = steps.findLast((candidate) => candidate.kind === 'round');
    if (round && event.type === 'commit' && event.author === 'worker') round.commit = event;
    if (round && event.type === 'review' && event.commit === round.commit?.commit) round.review = event;
    if (step.kind === 'hold' && event.type === 'decision.accepted' && event.hold && event.signal !== 'reassign')
      step.decision ??= event;
  }
  return steps;
}
