import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ONE_ROUND } from '../approval/support.ts';
import { logFiles, NOBODY, sh } from '../failures/support.ts';
import { scratch, writeFiles } from '../support/repository.ts';
import { held, world } from '../support/world.ts';
import { setVariables } from './support.ts';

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

test('a tool that setup installs on the base is kept for later runs, but not for a commit that may have stopped doing so', async () => {
  const { start, stateDir } = await world({
    files: {
      'install.sh': 'test -e $XDG_CACHE_HOME/tool && echo KEPT; mkdir -p $XDG_CACHE_HOME; touch $XDG_CACHE_HOME/tool',
    },
    config: {
      setup: 'sh install.sh',
      checks: ['test -e $XDG_CACHE_HOME/tool'],
      agents: { coder: sh('if grep -q Harmless; then touch work; else echo true >install.sh; fi') },
    },
  });
  const harmless = await start({ request: 'Harmless' });
  expect((await harmless.result()).status).toBe('approved');
  expect(logFiles(stateDir, harmless, '.log').join('')).toContain('KEPT');
  expect((await held(await start(ONE_ROUND))).checks.status).toBe('failed');
});

test("a link that setup leaves in the cache does not lead the engine to the user's settings", async () => {
  const cargo = scratch();
  writeFiles(cargo, { 'config.toml': 'mine' });
  setVariables({ CARGO_HOME: cargo });
  const { start } = await world({
    config: { setup: `rm -rf $CARGO_HOME; ln -s ${cargo} $CARGO_HOME`, checks: ['true'] },
  });
  await (await start(NOBODY)).result();
  expect(readFileSync(join(cargo, 'config.toml'), 'utf8')).toBe('mine');
});
