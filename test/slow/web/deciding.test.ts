import { expect, test } from 'vitest';
import { approves, blocker, changesFiles, inTurn, needsWork, writes } from '../../support/agents.ts';
import { choose, decide, goTo, inspect, PHONE, press, sees, useBrowser } from '../../support/browser.ts';
import { site } from '../../support/site.ts';
import { eventsOf, held } from '../../support/world.ts';

const visit = useBrowser();
const signOff = (...approvers) => ({ policy: { stages: [{ name: 'sign-off', approvers }] } });
const accepted = async (task) => (await eventsOf(task, 'decision.accepted')).map(({ signal, by }) => `${signal} ${by}`);

test('on a phone: from the inbox to a finding on its line, back with a line comment, then approved and landed', async () => {
  const code = (condition) =>
    `// Both ends count.\nexport function placedBetween(orders, from, to) {\n  return orders.filter((order) => ${condition});\n}\n`;
  const { start, linkFor, prompts, repo } = await site({
    config: {
      policy: {
        maxReviewRounds: 1,
        stages: [
          { name: 'review', reviewers: ['critic'] },
          { name: 'sign-off', approvers: ['lead'] },
        ],
      },
    },
    agents: {
      coder: inTurn(
        writes({ 'filter.js': code('order.at < to'), 'notes.md': 'Days.\n' }),
        writes({ 'filter.js': code('order.at <= to') }),
      ),
      critic: inTurn(needsWork(blocker('The **last day** is dropped.', { file: 'filter.js', line: 3 })), approves),
    },
  });
  const page = await visit(linkFor('lead'), PHONE);
  await sees(page, 'Nothing waits for you');
  await inspect(page, 'inbox-empty');
  const task = await start();
  await goTo(page, 'Add a date filter');
  await sees(page, 'The work keeps being rejected');
  await goTo(page, 'filter.js:3');
  await page.locator('.line', { hasText: 'order.at < to' }).locator('strong', { hasText: 'last day' }).waitFor();
  await page.locator('.code-keyword', { hasText: 'export' }).waitFor();

  await press(page, 'Comment on line 2');
  await page.keyboard.type('Name it placedWithin.');
  await inspect(page, 'changes');
  await press(page, 'Decide (1 line comment)');
  await inspect(page, 'sheet-view');
  await decide(page, 'Request changes');
  await sees(page, 'ready for a sign-off');
  expect(prompts('worker')[1]).toMatch(/filter\.js:2 at \w+.*export function placedBetween.*Name it placedWithin\./s);

  const shown = () => page.locator('.file > summary code').allTextContents();
  await expect.poll(shown).toEqual(['filter.js', 'notes.md']);
  await page.getByLabel('Show').selectOption({ label: 'Since you last decided (hold 1)' });
  await expect.poll(shown).toEqual(['filter.js']);
  await page.getByLabel('Show').selectOption({ index: 2 });
  await sees(page, 'is dropped');

  await press(page, 'Decide');
  await decide(page, 'Approve');
  await sees(page, 'Approved, and not yet on main');
  await press(page, 'Actions');
  await decide(page, 'Land');
  await page.getByRole('heading', { name: 'Merged' }).waitFor();
  await goTo(page, 'Overview');
  await inspect(page, 'merged');
  expect(repo.git('show', 'main:filter.js')).toContain('order.at <= to');
  expect(await accepted(task)).toEqual(['requestChanges lead', 'approve lead', 'land lead']);
});

test('a task from the form: its plan edited, its transcript followed, and every other decision', async () => {
  let letGo;
  const gate = new Promise((resolve) => {
    letGo = resolve;
  });
  const slowly = async (run) => {
    run.log('Reading orders.js');
    await gate;
    run.log('Writing the filter');
    return changesFiles(run);
  };
  const critic = ({ role }) =>
    role === 'architect' ? { spec: '## Steps\n\n1. Add `placedBetween`.\n2. Test **both** ends.' } : approves();
  const { linkFor, lastword, prompts } = await site({
    config: { policy: { architect: 'critic', ...signOff('lead').policy } },
    agents: { coder: inTurn(slowly, { summary: '', blocked: 'Which time zone?' }, changesFiles), critic },
  });
  const page = await visit(linkFor('lead', '/new'));
  await page.getByLabel('Request').fill('Add a date filter');
  await page.getByLabel('Hold the plan').check();
  await page.getByText('More options').click();
  await page.getByLabel('Id', { exact: true }).fill('not an id');
  await press(page, 'Start the task');
  await sees(page, 'id: must be');
  await inspect(page, 'new');
  await page.getByLabel('Id', { exact: true }).fill('from-the-form');
  await press(page, 'Start the task');

  await page.getByRole('heading', { name: 'Steps' }).waitFor();
  await choose(page, 'Approve');
  await inspect(page, 'plan');
  await decide(page, 'Approve', { 'The spec to build': 'My own plan.' });
  // Until then the page offers the choices of the hold.
  await sees(page, 'Working on round 0');
  // This line pushes the tabs down, and a click is lost if its target moves while the button is down.
  await page.locator('.doing').waitFor();
  await goTo(page, 'Logs');
  await page.locator('.log', { hasText: 'Reading orders.js' }).waitFor();
  expect(prompts('worker')[0]).toContain('My own plan.');
  await decide(page, 'Comment', { 'What the agents should know': 'Mind leap years.' });
  await decide(page, 'Pause');
  await inspect(page, 'running');
  letGo();
  await page.locator('.log', { hasText: 'Writing the filter' }).waitFor();

  await sees(page, 'The task is paused');
  await decide(page, 'Rescope', { 'The new request': 'Filter by month' });
  await sees(page, 'The plan needs approval');
  await decide(page, 'Approve');
  await sees(page, 'Which time zone?');
  await decide(page, 'Resume', { 'Your answer': 'UTC' });
  await sees(page, 'ready for a sign-off');
  await decide(page, 'Reject');
  await decide(page, 'Reopen', { 'What to change': 'Try once more.' });
  await sees(page, 'ready for a sign-off');
  await decide(page, 'Reassign', { 'Who decides instead': 'ana' });
  await sees(page, 'This hold is for ana to decide');
  const [closing] = await Promise.all([page.waitForRequest('**/close'), decide(page, 'Close')]);
  expect(closing.postDataJSON()).toMatchObject({ hold: expect.any(Number), commit: expect.any(String) });

  const task = lastword.task('from-the-form');
  expect(await task.result()).toMatchObject({ status: 'closed', request: 'Filter by month' });
  const signals = [
    'approve',
    'comment',
    'pause',
    'rescope',
    'approve',
    'resume',
    'reject',
    'reopen',
    'reassign',
    'close',
  ];
  expect(await accepted(task)).toEqual(signals.map((signal) => `${signal} lead`));
});

test('two people have one hold open, and it changes while one of them types', async () => {
  const { start, linkFor } = await site({ config: signOff('lead', 'ana') });
  const task = await start();
  const [lead, ana] = await Promise.all(['lead', 'ana'].map((user) => visit(linkFor(user, `/tasks/${task.id}`))));
  await choose(ana, 'Approve', { Comment: 'Looks right to me.' });
  await decide(lead, 'Request changes', { 'What to change': 'Not yet.' });

  await sees(ana, /changed while you were deciding.*lead requested changes.*hold 2/);
  expect(await ana.getByRole('button', { name: 'Approve' }).isDisabled()).toBe(true);
  await inspect(ana, 'stale');
  await ana.reload();
  await sees(ana, 'changed while you were deciding');
  expect(await ana.getByRole('textbox').inputValue()).toBe('Looks right to me.');
  await press(ana, 'I have looked at it again');

  // This time her page has not heard of it when she sends.
  await ana.route('**/live*', (route) => route.abort());
  await ana.evaluate('document.dispatchEvent(new Event("visibilitychange"))');
  await sees(ana, 'Offline');
  await decide(lead, 'Request changes', { 'What to change': 'Still not.' });
  await held(task, 3);
  await press(ana, 'Approve');
  await sees(ana, /Refused: hold 2 has already been decided.*What you wrote is kept/);
  expect(await ana.getByRole('textbox').inputValue()).toBe('Looks right to me.');
  expect(await accepted(task)).toEqual(['requestChanges lead', 'requestChanges lead']);
});

test('with no worker a decision is delivered, and the page learns its verdict when one is back', async () => {
  const { start, linkFor, stopWorker, startWorker } = await site({ config: signOff('lead') });
  const task = await start();
  const page = await visit(linkFor('lead', `/tasks/${task.id}`));
  await choose(page, 'Approve');
  await stopWorker();
  await press(page, 'Approve');
  await sees(page, 'It is delivered');
  await startWorker();
  await sees(page, 'You approved');
  expect(await accepted(task)).toEqual(['approve lead']);
});

test('a commit that arrives while someone reads is shown, and is not approved unseen; by keyboard alone', async () => {
  const { start, linkFor, repo } = await site({
    config: signOff('lead'),
    agents: { coder: writes({ 'work.txt': 'one\ntwo\n' }) },
  });
  const task = await start();
  const { branch } = await held(task);
  const page = await visit(linkFor('lead', `/tasks/${task.id}/changes`));
  await sees(page, 'work.txt');
  const commit = repo.commitOn(branch, { 'extra.txt': 'By hand.\n' });
  await sees(page, 'extra.txt');

  const { keyboard } = page;
  const tabTo = async (target, key = 'Tab') => {
    for (let stops = 0; !(await target.evaluate((element) => element === document.activeElement)); stops++) {
      expect(stops).toBeLessThan(40);
      await keyboard.press(key);
    }
  };
  await tabTo(page.getByRole('button', { name: 'Comment on line 1' }).last());
  await keyboard.press('ArrowDown');
  await keyboard.press('Enter');
  await page.getByLabel('Your comment on line 2').waitFor();
  await keyboard.type('A nit.');
  await tabTo(page.getByRole('radio', { checked: true }), 'Shift+Tab');
  await keyboard.press('ArrowUp');
  await tabTo(page.getByRole('button', { name: 'I have looked at it again' }), 'Shift+Tab');
  await keyboard.press('Enter');
  await tabTo(page.getByRole('button', { name: 'Approve' }));
  await keyboard.press('Enter');
  expect(await task.result()).toMatchObject({ status: 'approved', commit });
  expect((await eventsOf(task, 'decision.accepted'))[0].comment).toMatch(/work\.txt:2.*A nit\./s);
});
