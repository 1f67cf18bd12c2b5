import { setTimeout as delay } from 'node:timers/promises';

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export async function timed(action) {
  const started = performance.now();
  await action();
  return performance.now() - started;
}

/** The median time of each action. They take turns, so that a slow spell of the machine falls on all alike. */
export async function medians(times, actions, pauseMs = 0) {
  const samples = Object.fromEntries(Object.keys(actions).map((name) => [name, []]));
  for (let index = 0; index < times; index++) {
    for (const [name, action] of Object.entries(actions)) {
      await delay(pauseMs);
      samples[name].push(await timed(() => action(index)));
    }
  }
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, median(values)]));
}

export const ms = (value) => `${value.toFixed(value < 20 ? 1 : 0)} ms`;

export function row(...cells) {
  console.log(`| ${cells.join(' | ')} |`);
}

export function report(what, ours) {
  row(what, ours, '', '', '');
}

/** One row, which says whether `value / reference` meets its goal. */
export function compare(what, value, reference, { most, least, unit = ms, against = '' }) {
  const ratio = value / reference;
  const goal = most ? `≤ ${most} ×` : least ? `≥ ${least} ×` : '';
  const verdict = goal && (ratio <= most || ratio >= least ? ' met' : ' **missed**');
  row(what, unit(value), `${unit(reference)} ${against}`.trim(), `${ratio.toFixed(2)} ×`, `${goal}${verdict}`);
}

/** One row for a number that may be at most `most`. */
export function count(what, value, most, against) {
  row(what, value, against, '', value <= most ? 'met' : '**missed**');
}
