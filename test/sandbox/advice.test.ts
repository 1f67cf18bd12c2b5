import { join } from 'node:path';
import { expect, test } from 'vitest';
import { accountOf, accountText } from '../../dist/client/index.js';
import { sh } from '../failures/support.ts';
import { changesFiles, inTurn } from '../support/agents.ts';
import { scratch, writeFiles } from '../support/repository.ts';
import { held, world } from '../support/world.ts';
import { check, greeter } from './support.ts';

test.for([
  ['mkdir ~/.tool', 'add ~/.tool to sandbox.write'],
  [`node -e "fs.writeFileSync(os.homedir() + '/data/new', '')"`, 'add ~/data to sandbox.write'],
  ['touch ~/.aws/new', 'add ~/.aws to sandbox.write'],
  ['cat ~/.aws/credentials', 'hides ~/.aws/credentials. To show it, add it to sandbox.read'],
  ['echo url=https://example.com | GIT_TERMINAL_PROMPT=0 git credential fill', "hides git's logins"],
  ['bash -lc no-such-tool', 'such as ~/.profile, add it to sandbox.read'],
  ['test -n "$SHOP_TOKEN"', 'SHOP_TOKEN holds a secret, so it was withheld. To pass it on, add it to sandbox.env'],
])('lastword check says what `%s` needs', async ([line, advice]) => {
  const files = { 'data/old': '', '.aws/credentials': '' };
  const variables = () => ({ SHOP_TOKEN: 'token-0123456789' });
  expect((await check(() => ({ checks: [line] }), { files, variables })).detail).toContain(advice);
});

test('a tool that makes a folder of a new name in the home folder is told a way that works', async () => {
  const { results } = await check(() => ({
    checks: [
      'mkdir ~/.tool-$$',
      `HOME=$TMPDIR sh -c 'mkdir ~/.tool-$$'`,
      'mkdir "$SPAWN_WRAP_SHIM_ROOT/.node-spawn-wrap-$$"',
    ],
  }));
  expect(results.map(({ passed }) => passed)).toEqual([false, true, true]);
  expect(results[0].advice).toContain('start the line with HOME=$TMPDIR');
});

test("lastword check names the host's socket that a check tried", async () => {
  const path = join(scratch(), 's');
  const { call } = await greeter(path);
  expect((await check(() => ({ checks: [call] }))).detail).toContain(`add ${path} to sandbox.write`);
});

test("lastword check names the host's temporary folder that a check tried to write in", async () => {
  const dir = scratch();
  expect((await check(() => ({ checks: [`touch ${dir}/new`] }))).detail).toContain(
    `share ${dir}, add it to sandbox.write`,
  );
});

test('a login that is refused is told where the sandbox may have withheld it', async () => {
  const refused = 'echo "curl: (22) The requested URL returned error: 401"; false';
  const { results } = await check(() => ({ checks: [{ run: refused, network: true }, refused] }), {
    files: { '.netrc': '' },
    variables: () => ({ SHOP_TOKEN: 'token-0123456789' }),
  });
  expect(results.map(({ advice }) => advice)).toEqual([
    expect.stringMatching(/hides .*~\/\.netrc.* sandbox\.read\.\n.* sandbox\.env\.$/),
    undefined,
  ]);
});

test('an ordinary failure gets no advice', async () => {
  const { results } = await check(() => ({
    checks: ['cat /no/such/file $PWD/missing /tmp/missing; ls /etc/passwd; false'],
  }));
  expect(results).toEqual([{ run: expect.any(String), passed: false, failsOnBase: false, ms: expect.any(Number) }]);
});

test.runIf(process.platform === 'linux')(
  'the hold of a check that needs the network names the setting, and adding it is enough',
  async () => {
    const { call } = await greeter();
    const coder = inTurn(changesFiles, { summary: 'No.', blocked: 'I cannot mend that.' }, changesFiles);
    const { start, configure } = await world({ config: { checks: [call] }, agents: { coder } });
    const task = await start();
    expect(accountText(accountOf(await held(task)))).toContain('"network: true"');
    configure({ checks: [{ run: call, network: true }] });
    await task.resume({ by: 'lead', hold: 1 });
    expect((await task.result()).status).toBe('approved');
  },
);

test("the hold of a command agent names that agent's own setting", async () => {
  const dir = scratch();
  writeFiles(dir, { login: '' });
  const { start } = await world({
    config: { sandbox: true, agents: { coder: sh(`cat ${dir}/login`, { attempts: 1 }) } },
  });
  expect((await held(await start())).hold.detail).toContain('add it to agents.coder.sandbox.read');
});
