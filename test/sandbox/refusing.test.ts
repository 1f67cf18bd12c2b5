import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { accountOf, accountText } from '../../dist/client/index.js';
import { parseConfig } from '../../dist/project/config/read.js';
import { workerSettings } from '../../dist/project/config/source.js';
import { projectAt } from '../../dist/project/project.js';
import { recordedRecipe, withRecipe } from '../../dist/project/recipes.js';
import { APPROVE, NOBODY, sh, spawnWorker } from '../failures/support.ts';
import { scratch } from '../support/repository.ts';
import { world } from '../support/world.ts';
import { checkByCommand, NO_NAMESPACES } from './support.ts';

describe.runIf(process.platform === 'linux')('on a machine without user namespaces', () => {
  async function run(config, agent) {
    const mark = join(scratch(), 'ran');
    const agents = { coder: sh(`touch ${mark} work.txt`, agent), critic: sh(APPROVE, agent) };
    const given = await world({ config: { ...config, agents }, worker: false });
    spawnWorker(given, { wrapper: NO_NAMESPACES });
    const result = await (await given.start(NOBODY)).result();
    return { result, ran: existsSync(mark) };
  }

  test.for([
    ['an agent', {}, {}],
    ['a check', { checks: ['true'] }, { sandbox: false }],
  ])('a task with %s to confine is refused with the remedy, before any agent runs', async ([, config, agent]) => {
    const { result, ran } = await run(config, agent);
    expect(result).toMatchObject({ status: 'failed', usage: { runs: 0 } });
    expect(result.outcome).toMatch(
      /no sandbox on this machine: bwrap: .*allow unprivileged user namespaces.*"sandbox: false"/,
    );
    expect(ran).toBe(false);
  });

  test('sandbox: false runs it, and the account says so', async () => {
    const { result } = await run({ checks: ['true'], sandbox: false });
    expect(result.status).toBe('approved');
    expect(accountText(accountOf(result))).toContain('No sandbox\n  "sandbox: false"');
  });
});

test.runIf(process.platform === 'linux')('a bubblewrap that confines nothing fails the self-test', async () => {
  const bin = scratch();
  const script = '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"\n';
  writeFileSync(join(bin, 'bwrap'), script, { mode: 0o755 });
  const variables = () => ({ PATH: `${bin}:${process.env.PATH}` });
  const { error } = await checkByCommand(() => ({ checks: [`touch ${bin}/ran`] }), { variables });
  for (const deed of ['write outside', 'read a hidden file', 'Unix socket', 'loopback']) expect(error).toContain(deed);
  expect(existsSync(join(bin, 'ran'))).toBe(false);
});

test('a recipe that comes only from Temporal cannot loosen the sandbox', async () => {
  const project = projectAt(join(scratch(), 'lastword.yaml'));
  const settingsOf = (config) => workerSettings(parseConfig(config), { ...project, stateDir: scratch() });
  const loose = settingsOf({ checks: ['theirs'], sandbox: false, agents: { claude: { sandbox: false } } });
  const settings = await withRecipe(settingsOf({}), recordedRecipe({ settings: loose, redact: String }));
  expect(settings).toMatchObject({ checks: [{ run: 'theirs' }], sandbox: { read: [], write: [], env: [] } });
  expect(settings.agentSandboxes).toEqual({});
});

test.for([
  [{ sandbox: 'maybe' }, 'sandbox: must be false, or have "read", "write" or "env"'],
  [{ sandbox: { reed: [] } }, 'reed'],
  [{ sandbox: { read: '~/fixtures' } }, 'sandbox.read: must be a list'],
  [{ sandbox: { write: [null] } }, 'put it in quotes'],
  [{ sandbox: { read: ['~/data/*'] } }, 'no pattern'],
  [
    { agents: { claude: { sandbox: { env: ['A=1'] } } } },
    'agents.claude.sandbox.env[0]: must be the name of a variable',
  ],
  [{ format: [{ run: 'x', network: true }] }, 'network'],
])('the configuration %j is refused', ([config, message]) => {
  expect(() => parseConfig(config)).toThrow(message);
});
