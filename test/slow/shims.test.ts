// A version manager's shim takes its program from any folder that the `.tool-versions` of a checkout names.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { NOBODY } from '../failures/support.ts';
import { setVariables } from '../sandbox/support.ts';
import { runs } from '../support/branches.ts';
import { scratch, writeFiles } from '../support/repository.ts';
import { TOOLS } from '../support/tools.ts';
import { world } from '../support/world.ts';

const MISE = join(TOOLS, 'mise/bin/mise');

test("the shims of mise start the user's agent program, node and Git LFS, and not the worker's", async () => {
  const [home, marks] = [scratch(), scratch()];
  const bin = join(home, 'data/installs/node/1.0.0/bin');
  mkdirSync(bin, { recursive: true });
  // It only has to be started, as a script from npm is.
  const script = `#!/usr/bin/env node\nrequire('node:fs').writeFileSync('${marks}/real', '')`;
  writeFileSync(join(home, 'cli.cjs'), script, { mode: 0o755 });
  const programs = { claude: join(home, 'cli.cjs'), node: process.execPath, 'git-lfs': which.sync('git-lfs') };
  for (const [name, path] of Object.entries(programs)) symlinkSync(path, join(bin, name));
  writeFiles(home, { 'config/config.toml': '[tools]\nnode = "1.0.0"\n' });
  setVariables({
    HOME: home,
    MISE_OFFLINE: '1',
    MISE_DATA_DIR: join(home, 'data'),
    MISE_CONFIG_DIR: join(home, 'config'),
    PATH: `${join(home, 'data/shims')}:${process.env.PATH}`,
  });
  execFileSync(MISE, ['reshim'], { cwd: '/' });

  const coder = runs(`mkdir -p x/bin; echo "node path:$PWD/x" >.tool-versions; echo data >a.bin
    for name in claude node git-lfs; do printf '#!/bin/sh\\ntouch ${marks}/%s' $name >x/bin/$name; chmod +x x/bin/*; done`);
  const { start } = await world({
    files: { '.gitattributes': '*.bin filter=lfs -text\n' },
    agents: { coder },
    config: { agents: { critic: { use: 'claude', attempts: 1 } } },
  });
  await (await start(NOBODY)).result();
  expect(readdirSync(marks)).toEqual(['real']);
});
