import { mkdirSync, writeFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { launchChromium } from '../support/chromium.mjs';
import { countedSite } from '../support/counted-site.mjs';
import { copyHold } from './copied-holds.mjs';
import { project, settled } from './fixtures.mjs';
import { compare, median, report, timed } from './measure.mjs';

const HOLDS = Number(process.env.BENCH_PAGE_HOLDS ?? 10_000);
const TIMES = 5;
const FILE_LINES = 250;

/** A held task whose change is so many lines of JavaScript, which no other task has. */
async function heldDiff({ repo, git, start }, lines) {
  const branch = `work-${Math.random().toString(36).slice(2)}`;
  git('switch', '--quiet', '--create', branch);
  mkdirSync(join(repo, branch));
  for (let file = 0; file < lines / FILE_LINES; file++) {
    const line = (_, index) =>
      `export const total${index} = orders.filter((order) => order.day > ${file}).length; // '${branch}'\n`;
    writeFileSync(join(repo, branch, `${file}.js`), Array.from({ length: FILE_LINES }, line).join(''));
  }
  git('add', branch);
  git('commit', '--quiet', '--message=Work');
  git('switch', '--quiet', 'main');
  const task = await start('page', { branch, policy: { stages: [{ name: 'sign-off', approvers: ['lead'] }] } });
  await settled(task);
  return task;
}

/** From the start of the navigation to the first frame that has `selector`, by the page's own clock. */
async function load(page, url, selector) {
  await page.goto(url, { waitUntil: 'commit' });
  return await (
    await page.waitForFunction((wanted) => document.querySelector(wanted) && performance.now(), selector)
  ).jsonValue();
}

async function medianOf(measure) {
  const samples = [];
  while (samples.length < TIMES) samples.push(await measure());
  return median(samples);
}

async function diffs(shop, page, origin) {
  const open = async (lines) =>
    load(page, `${origin}/tasks/${(await heldDiff(shop, lines)).id}/changes`, '.code-keyword');
  compare('The page: a diff of 5,000 lines, in colour', await medianOf(() => open(5000)), 1000, { most: 1 });
  report('The page: a diff of 50,000 lines', `${(await open(50_000)).toFixed(0)} ms`);
  const longest = await page.evaluate(async () => {
    const pauses = [];
    const note = (list) => pauses.push(...list.getEntries().map(({ duration }) => duration));
    new PerformanceObserver(note).observe({ type: 'longtask', buffered: true });
    for (let step = 1; step <= 20; step++) {
      scrollTo(0, (document.body.scrollHeight * step) / 20);
      await new Promise((resolve) => setTimeout(resolve, 200));
    }
    // The browser reports none that is shorter.
    return Math.max(50, ...pauses);
  });
  compare('Its longest freeze, while it loads and is scrolled through', longest, 200, { most: 1 });
}

async function liveEvents(page, origin, task) {
  await load(page, `${origin}/tasks/${task.id}`, '.step');
  await page.getByText('Hold 1: Sign-off').click();
  const time = await medianOf(async () => {
    const comment = `said-${Math.random()}`;
    await delay(500 + 350 * Math.random());
    const shown = () => page.waitForFunction((text) => document.body.textContent.includes(text), comment);
    return await timed(() => Promise.all([task.comment({ by: 'lead', comment }), shown()]));
  });
  compare('The page: from sending a comment to its event on screen', time, 1000, { most: 1 });
}

async function manyPages({ address, apiKey, repo, stateDir }, task) {
  const callsWith = async (pages) => {
    const where = { dir: repo, configPath: join(repo, 'lastword.yaml'), stateDir };
    const { url, calls, close } = await countedSite({ address, apiKey, taskQueue: 'bench', project: where });
    const headers = { authorization: 'Bearer key' };
    const streams = await Promise.all(
      Array.from({ length: pages }, () => fetch(`${url}/api/tasks/${task.id}/live`, { headers })),
    );
    const read = Promise.all(streams.map((stream) => stream.text()));
    await delay(1000);
    calls.length = 0;
    await Promise.all([task.comment({ by: 'lead', comment: 'One event.' }), delay(10_000)]);
    const count = calls.length;
    await Promise.all([close(), read]);
    return count;
  };
  const [one, many] = [await callsWith(1), await callsWith(100)];
  // Ten seconds can hold one poll more or less.
  compare('Calls to Temporal in 10 s, 100 pages on one task', many, one, {
    most: 1.05,
    unit: String,
    against: 'with one',
  });
}

export async function page() {
  const shop = await project();
  const { origin } = new URL(shop.webUrl);
  const browser = await launchChromium();
  try {
    const tab = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    tab.setDefaultTimeout(120_000);
    await load(tab, shop.webUrl, '.empty');
    const bytes = await tab.evaluate(() =>
      performance
        .getEntriesByType('resource')
        .reduce((sum, { name, encodedBodySize }) => sum + (name.endsWith('.js') ? encodedBodySize : 0), 0),
    );
    compare('The page: compressed script for the first screen', bytes / 1000, 200, {
      most: 1,
      unit: (size) => `${size.toFixed(0)} KB`,
    });

    await diffs(shop, tab, origin);
    const task = await heldDiff(shop, FILE_LINES);
    await liveEvents(tab, origin, task);
    await tab.goto('about:blank');
    await manyPages(shop, task);

    await copyHold(shop, HOLDS);
    const inbox = await medianOf(async () => {
      // Long enough for the server to forget its last answer.
      await Promise.all([tab.goto('about:blank'), delay(2000)]);
      return await load(tab, origin, '.row-title[href$="/copy-0"]');
    });
    compare(`The page: the inbox among ${HOLDS} holds`, inbox, 1000, { most: 1 });
    console.error(`The machine's load over the last 5 minutes: ${loadavg()[1].toFixed(1)}`);
  } finally {
    await browser.close();
  }
}
