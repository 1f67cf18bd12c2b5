import { logsOf, project, settled } from './fixtures.mjs';
import { count, row } from './measure.mjs';

const CHECKED = { checks: ['test ! -f broken.txt'] };
const FORMATTED = { checks: ['! grep " $" work.txt'], format: ['sed -i "s/ *$//" work.txt'] };
const BROKEN = { checks: ['a-program-that-is-not-installed'] };

/** Each script, its configuration, the agent runs that the rules call for, and how it must stop. */
const SCRIPTS = [
  ['passes at once', 'task-until-0', CHECKED, 2, 'approved'],
  ['passes in its third round', 'task-until-2', CHECKED, 6, 'approved'],
  ['never passes', 'never', CHECKED, 17, 'waiting'],
  ['is stuck after its first run', 'stuck', CHECKED, 8, 'waiting'],
  ['always fails its checks', 'failing', CHECKED, 9, 'waiting'],
  ['is merged during round 2', 'merged', CHECKED, 5, 'merged'],
  ['lands by a clean merge with a base that has moved', 'overtaken-until-0', CHECKED, 2, 'merged', { land: true }],
  ['has a formatting slip', 'untidy-until-0', FORMATTED, 2, 'approved'],
  ['meets a check that the machine cannot run', 'task-until-0', BROKEN, 1, 'waiting'],
];

/** Shorter lines are headings and fences, which recur with reason. */
const LONG_LINE = 60;

function repeatedLines({ text }) {
  const lines = text.split('\n').filter((line) => line.length >= LONG_LINE);
  return lines.filter((line, index) => lines.indexOf(line) < index);
}

/** The prompts that differ from the first of their role before the request is over. */
function unsteady(prompts) {
  const roleOf = ({ name }) => /_(worker|reviewer|architect)_/.exec(name)[1];
  const opening = ({ text }) => /^.*?\n# The request\n.*?\n# /s.exec(text)[0];
  return prompts.filter((one) => opening(one) !== opening(prompts.find((first) => roleOf(first) === roleOf(one))));
}

export async function spending() {
  const [shops, played] = [new Map(), []];
  for (const [what, kind, config, expected, status, policy] of SCRIPTS) {
    // Some of its agents play a person, who works in the repository.
    if (!shops.has(config)) shops.set(config, await project({ config: { ...config, sandbox: false } }));
    const task = await shops.get(config).start(kind, { policy });
    await settled(task);
    const state = await task.state();
    if (state.status !== status) throw new Error(`${task.id} is ${state.status}: ${state.outcome}`);

    const prompts = logsOf(shops.get(config), task, '.prompt.md');
    played.push(prompts);
    const kilobytes = (Buffer.byteLength(prompts.map(({ text }) => text).join('')) / 1024).toFixed(1);
    const verdict = prompts.length === expected ? 'met' : '**missed**';
    row(
      `A task that ${what}`,
      `${prompts.length} runs, ${kilobytes} KB of prompts`,
      `${expected} by the rules`,
      '',
      verdict,
    );
  }
  const repeated = played.flat().flatMap(repeatedLines);
  for (const line of new Set(repeated)) console.error(`Twice in a prompt: ${line}`);
  count(`Lines that stand twice in one of those ${played.flat().length} prompts`, repeated.length, 0, 'none');
  count('Prompts that change before the request is over', played.flatMap(unsteady).length, 0, 'none');
}
