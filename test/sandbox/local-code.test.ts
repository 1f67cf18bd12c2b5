// The engine starts programs in a checkout, outside the sandbox. None of them may run what an agent left there.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { APPROVE, NOBODY, sh } from '../failures/support.ts';
import { world } from '../support/world.ts';
import { plainFolder, setVariables } from './support.ts';

async function outcomeWith(variables, { coder, checks = ['true'] }) {
  setVariables(variables);
  const { start } = await world({
    config: { sandbox: true, checks, agents: { coder: sh(coder), critic: sh(APPROVE) } },
  });
  return (await (await start(NOBODY)).result()).outcome;
}

test.for(['./bin', 'bin', '.', ''])(
  'the entry %j of PATH leads only sandboxed runs into the checkout',
  async (entry) => {
    const marks = plainFolder();
    const coder = `mkdir bin; for name in git find tool bin/git bin/find bin/tool; do
    printf '#!/bin/sh\\ntouch ${marks}/ran; true' > $name; chmod +x $name; done`;
    const outcome = await outcomeWith({ PATH: `${entry}:${process.env.PATH}` }, { coder, checks: ['tool'] });
    expect([outcome, readdirSync(marks)]).toEqual([expect.stringMatching(/^Approved/), []]);
  },
);

test.runIf(process.platform === 'linux')(
  'an empty entry of LD_LIBRARY_PATH gives git and bubblewrap no library',
  async () => {
    // A program that loaded one of these would not start.
    const coder = 'for name in libz.so.1 libcap.so.2 libselinux.so.1; do echo broken > $name; done';
    expect(await outcomeWith({ LD_LIBRARY_PATH: '/opt/cuda/lib64:' }, { coder })).toMatch(/^Approved/);
  },
);
