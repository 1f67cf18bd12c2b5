import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { processesIn } from '../../cli/background.ts';
import { embeddedProject, holdTask, onOwnPorts } from '../../cli/project.ts';
import { choose, decide, goTo, inspect, press, sees, useBrowser } from '../../support/browser.ts';
import { scratch, writeFiles } from '../../support/repository.ts';
import { callerAt } from '../../support/site.ts';

const visit = useBrowser();

test('open needs nothing set up; after a restart what was typed is shown, and old links lead on', async () => {
  const { cli, cliAt, cwd, env } = await onOwnPorts(embeddedProject());
  await holdTask(cli);
  const { webUrl, apiKey, stateDir } = (await cli('up', '--json')).json();
  const { origin } = new URL(webUrl);
  expect((await callerAt(origin)('/api/tasks')).status).toBe(401);
  expect((await callerAt(origin, apiKey)('/api/me')).body.user).toBe('me@example.com');
  const { user, ticket } = Object.fromEntries(new URLSearchParams(new URL(webUrl).hash.slice(1)));
  expect((await callerAt(origin)('/auth/ticket', { user: `other-${user}`, ticket })).status).toBe(401);
  expect((await cli('open', 'lost')).stderr).toContain('There is no task "lost"');

  // The browser is a script that notes what it is given.
  const dir = scratch();
  writeFiles(dir, { browser: `#!/bin/sh\necho "$1" > ${dir}/new && mv ${dir}/new ${dir}/given\n` });
  chmodSync(join(dir, 'browser'), 0o755);
  await cliAt(cwd, {
    BROWSER: join(dir, 'browser'),
    DISPLAY: '',
    WAYLAND_DISPLAY: '',
    XDG_CURRENT_DESKTOP: 'X-Generic',
  })('open', 'hard');
  await expect.poll(() => existsSync(join(dir, 'given'))).toBe(true);
  const given = readFileSync(join(dir, 'given'), 'utf8').trim();
  expect(given).not.toContain('ticket');
  const page = await visit(given);
  await choose(page, 'Approve', { Comment: 'Good enough.' });
  const oldLink = page.url();
  expect(oldLink).toMatch(/^http:\/\/\w+\.localhost:\d+\/tasks\/hard$/);
  expect(await page.context().cookies()).toEqual([]);
  // The key outlives the page's process, so what is known of used links must too.
  expect(readdirSync(join(stateDir, 'used-tickets'))).toHaveLength(1);
  const [ui] = await Promise.all([page.context().waitForEvent('page'), goTo(page, 'Temporal UI')]);
  await sees(ui, 'reviewLoop');
  await ui.close();

  await cli('down');
  expect(processesIn(env.LASTWORD_STATE_DIR)).toEqual([]);
  await sees(page, 'Offline');
  const fresh = (await cli('open', 'hard', '--no-browser')).stdout.trim();
  await sees(page, 'The page has a new address');
  const typed = await page.locator('.output').innerText();
  await inspect(page, 'moved');
  await press(page, 'Discard');
  await sees(page, 'lastword open hard');
  await inspect(page, 'signed-out');
  await page.goto(fresh);
  await sees(page, 'Signed in as');
  await page.goto(oldLink);
  await decide(page, 'Approve', { Comment: typed });
  expect((await cli('events', 'hard')).stdout).toContain('approve by me@example.com: Good enough.');

  renameSync(cwd, `${cwd}-moved`);
  await page.reload();
  await goTo(page, 'Changes');
  await sees(page, 'work.txt');
  await sees(page, 'Approved, and not yet on main');
});

test.runIf(process.platform === 'linux')(
  'the demo, on a terminal, can be decided on its page',
  async () => {
    const env = { ...process.env, TMPDIR: scratch(), TEMPORAL_CLI_PATH: inject('temporal').cli };
    const demo = spawn('script', ['-qec', `${process.execPath} examples/demo/demo.mjs`, '/dev/null'], { env });
    const ended = once(demo, 'close');
    onTestFinished(() => Promise.all([demo.stdin.on('error', () => {}).end('\n\n'), ended]));
    let output = '';
    demo.stdout.on('data', (text) => {
      output += text;
    });
    await expect.poll(() => output, { timeout: 200_000 }).toContain('Enter to decide later');

    const page = await visit(/Page: +(\S+)/.exec(output)[1]);
    await sees(page, 'The agents ran out of rounds');
    await inspect(page, 'demo');
    await goTo(page, 'filter.mjs');
    await sees(page, 'placedBetween');
    await decide(page, 'Approve');
    await expect.poll(() => output).toMatch(/date-filter: approved.*Press Enter/s);
    demo.stdin.write('\n');
    expect((await ended)[0]).toBe(0);
  },
  300_000,
);
