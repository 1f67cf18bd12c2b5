import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { approves, blocker, changesFiles, needsWork, neverApproves, writes } from '../../support/agents.ts';
import { goTo, inspect, sees, useBrowser } from '../../support/browser.ts';
import { site } from '../../support/site.ts';
import { held } from '../../support/world.ts';

const visit = useBrowser();

test('markup stays text wherever it comes from, and no image in it is fetched', async () => {
  const fetched = [];
  const pictures = createServer((request, response) => response.end(String(fetched.push(request.url)))).listen(
    0,
    '127.0.0.1',
  );
  await once(pictures, 'listening');
  onTestFinished(() => pictures.close());
  const src = `http://127.0.0.1:${pictures.address().port}/picture.png`;
  const tag = (where) => `<b id=${where}>`;
  const markup = (where) =>
    `${tag(where)}<img src=${src} onerror=alert(1)> ![a](${src}) ![b](/healthz) [c](javascript:alert(1)) <script>alert(1)</script> \u202e &#x202e;`;
  const file = `${tag('name')}.html`;
  const coder = (run) => {
    run.log(markup('transcript'));
    return writes({ [file]: `${markup('diff')}\n` }, { summary: markup('summary') })(run);
  };
  const { start, linkFor, url } = await site({
    config: { policy: { maxReviewRounds: 1 } },
    agents: { coder, critic: () => needsWork(blocker(markup('finding'), { file, line: 1 })) },
  });
  const task = await start({ request: markup('request'), spec: `${markup('spec')}\n~~~js ${tag('fence')}\nx\n~~~` });
  await held(task);

  const page = await visit(linkFor('lead'));
  const asked = [];
  page.on('request', (request) => asked.push(request.url()));
  for (const [link, places] of [
    ['Inbox', ['request']],
    [tag('request'), ['request', 'finding', 'summary', 'name']],
    ['Changes', ['diff', 'name', 'finding']],
    ['Spec', ['spec', 'fence']],
    ['Logs', ['transcript']],
  ]) {
    await goTo(page, link);
    if (link === 'Logs') await page.getByLabel('Log', { exact: true }).selectOption({ index: 1 });
    for (const place of places) await sees(page, tag(place));
    expect(await page.locator('body :is(b, img, script, [href^="javascript"])').count()).toBe(0);
    expect(await page.locator('body').innerText()).not.toContain('\u202e');
  }
  expect([fetched, asked.filter((url) => !/\/(api|assets)\//.test(url))]).toEqual([[], []]);

  const policy = (await fetch(url)).headers.get('content-security-policy');
  expect(policy).toMatch(/default-src 'none'.*script-src 'self';.*frame-ancestors 'none'.*require-trusted-types-for/);
  expect(policy).not.toMatch(/unsafe|\*|data:/);
});

test('the ladder, check output, lists and stats of real tasks', async () => {
  const critic = (run) => {
    run.reportUsage({ usd: 0.12 });
    if (run.role === 'architect')
      return { spec: 'Compare **days**, in UTC.', rootCause: 'The request never says whose day is meant.' };
    return run.taskId === 'web-easy' ? approves() : neverApproves(run);
  };
  const coder = (run) => {
    writes({ state: run.round === 0 && run.taskId === 'web-hard' ? 'broken' : 'fine' })(run);
    return changesFiles(run);
  };
  const { start, linkFor, url } = await site({
    config: {
      checks: ['if grep -qs broken state; then echo "2 orders are missing"; exit 1; fi'],
      policy: { maxFixRounds: 2 },
    },
    agents: { coder, critic },
  });
  const [hard, easy] = [
    await start({ id: 'web-hard' }),
    await start({ id: 'web-easy', request: 'Show totals in the local currency' }),
  ];
  await Promise.all([held(hard), easy.result()]);

  const page = await visit(linkFor('lead'));
  await sees(page, '1 task waits for you');
  const scripts = await page.evaluate(() =>
    performance
      .getEntriesByType('resource')
      .map(({ name }) => new URL(name).pathname)
      .filter((name) => name.endsWith('.js')),
  );
  const sizes = await Promise.all(
    scripts.map(async (path) => gzipSync(await (await fetch(`${url}${path}`)).text()).length),
  );
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(200_000);
  await inspect(page, 'inbox');

  await goTo(page, 'Add a date filter');
  const marks = page.locator('.ladder button');
  await marks.first().waitFor();
  expect(await marks.evaluateAll((all) => all.map(({ title }) => title))).toEqual([
    'Round 0: First attempt, failed the checks',
    'Round 1: Standard fix, needs work',
    'Round 2: Deep fix, needs work',
    'Round 3: Rewritten spec, needs work',
    'Round 4: Rewritten spec, needs work',
    'Hold 1: Out of rounds, waiting',
  ]);
  const heights = await marks.evaluateAll((all) => all.map((mark) => -mark.getBoundingClientRect().top));
  expect([heights, new Set(heights).size]).toEqual([heights.toSorted((a, b) => a - b), 5]);
  await marks.first().click();
  await page.locator('.step .output', { hasText: '2 orders are missing' }).waitFor();
  await inspect(page, 'overview');
  await goTo(page, 'Spec');
  await page.locator('strong', { hasText: 'days' }).waitFor();
  await inspect(page, 'spec');
  await goTo(page, 'Output');
  await page.locator('.log', { hasText: 'grep -qs broken' }).waitFor();

  await goTo(page, 'Tasks');
  const titles = () => page.locator('.row-title').allTextContents();
  await expect.poll(titles).toHaveLength(2);
  await inspect(page, 'tasks');
  await page.getByLabel('Status').selectOption('approved');
  await expect.poll(titles).toEqual(['Show totals in the local currency']);
  await page.getByLabel('Waits for').fill('nobody');
  await page.keyboard.press('Enter');
  await sees(page, 'No task matches');

  await goTo(page, 'Stats');
  const chart = page.getByRole('img', { name: 'Waiting: 1 task, Approved: 1 task' });
  const isDrawn = (canvas) =>
    canvas
      .getContext('2d')
      .getImageData(canvas.width / 2, 0, 1, canvas.height)
      .data.some(Boolean);
  await expect.poll(() => chart.evaluate(isDrawn)).toBe(true);
  await inspect(page, 'stats');

  await page.goto(new URL('/tasks/lost', page.url()).href);
  await sees(page, 'There is no task "lost"');
  await inspect(page, 'missing');
});

test('a long diff is drawn as it is reached, and a finding deep in it is there at once', async () => {
  const long = Array.from({ length: 20_000 }, (_, index) => `const value${index + 1} = ${index};\n`).join('');
  const { start, linkFor } = await site({
    config: { policy: { maxReviewRounds: 1 } },
    agents: {
      coder: writes({ 'long.js': long }),
      critic: () => needsWork(blocker('Far down.', { file: 'long.js', line: 12_345 })),
    },
  });
  const task = await start();
  // The finding shows before the hold, which would move its link from under the click.
  await held(task);
  const page = await visit(linkFor('lead', `/tasks/${task.id}`));
  await goTo(page, 'long.js:12345');
  await page.locator('.line', { hasText: 'value12345 ' }).getByText('Far down.').waitFor();
  await page.locator('footer').scrollIntoViewIfNeeded();
  await sees(page, 'value20000');
  expect(await page.locator('.line').count()).toBeLessThan(2000);
});
