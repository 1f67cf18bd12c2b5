import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { project, settled } from './fixtures.mjs';
import { row } from './measure.mjs';

/** Each script, and the agent runs that the rules call for. */
const SCRIPTS = [
  ['passes at once', 'task-until-0', 2],
  ['passes in its third round', 'task-until-2', 6],
  ['never passes', 'never', 17],
  ['is stuck after its first run', 'stuck', 8],
  ['always fails its checks', 'failing', 9],
  ['is merged during round 2', 'merged', 5],
];

export async function spending() {
  // One of its agents plays a person, who merges in the working tree.
  const { start, home } = await project({
    promptLog: true,
    config: { checks: ['test ! -f broken.txt'], sandbox: false },
  });
  for (const [what, kind, expected] of SCRIPTS) {
    const task = await start(kind);
    await settled(task);
    const lines = readFileSync(join(home, 'prompts'), 'utf8').split('\n');
    const sizes = lines
      .filter((line) => line.startsWith(`${task.id} `))
      .map((line) => Number(line.slice(task.id.length)));
    const kilobytes = (sizes.reduce((sum, size) => sum + size) / 1024).toFixed(1);
    row(
      `A task that ${what}`,
      `${sizes.length} runs, ${kilobytes} KB of prompts`,
      `${expected} runs by the rules`,
      '',
      sizes.length === expected ? 'met' : '**missed**',
    );
  }
}
