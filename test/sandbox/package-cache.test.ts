import { expect, test } from 'vitest';
import { logFiles, NOBODY, sh } from '../failures/support.ts';
import { world } from '../support/world.ts';

/** Prints what it finds in npm's cache, and then leaves `name` there. */
const leave = (name) =>
  `cache=$(npm config get cache); mkdir -p $cache/t; echo found for $LASTWORD_ROLE: $(ls $cache/t); touch $cache/t/${name}`;

test("a cache holds what setup fetched on the base, and nothing that an agent's code left", async () => {
  const { start, stateDir } = await world({
    files: { 'package-name': 'base' },
    config: {
      sandbox: true,
      setup: leave('$(cat package-name)'),
      checks: [leave('check')],
      agents: { coder: sh(`${leave('worker')}; echo change > package-name`) },
    },
  });
  const found = async () => {
    const task = await start(NOBODY);
    expect((await task.result()).status).toBe('approved');
    return logFiles(stateDir, task, '.log')
      .join('')
      .match(/(?<=^found for ).*/gm);
  };
  const later = ['worker: base', 'setup: base', 'check: base change'];
  expect(await found()).toEqual(['setup:', ...later]);
  expect(await found()).toEqual(['setup: base', ...later]);
});
