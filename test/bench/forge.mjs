import { execFile } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { startGitHub } from '../forges/github/server.mjs';
import { project, settled } from './fixtures.mjs';
import { compare, median, ms, report } from './measure.mjs';

const PULL_REQUESTS = Number(process.env.BENCH_PULL_REQUESTS ?? 200);
const POLL_MS = 2000;
const IDLE_POLLS = 10;
const REVIEWS = 7;
/** At the default of one poll in 30 seconds, and with a user's token. */
const [POLLS_AN_HOUR, HOURLY_LIMIT] = [120, 5000];

/** Against the stand-in for GitHub, which counts calls as GitHub's documentation says. */
export async function forge() {
  const github = await startGitHub();
  try {
    await measure(github);
    if (github.violations.length > 0) throw new Error(github.violations[0]);
  } finally {
    await github.stop();
  }
}

async function measure(github) {
  const [bot, lead] = [github.addUser('bot'), github.addUser('lead')];
  const { dir, issues } = github.addRepository('shop', { bot: 'write', lead: 'write' });
  process.env.FORGE_TOKEN = bot.token;
  const settings = { type: 'github', url: github.url, repo: 'acme/shop', token: '${FORGE_TOKEN}', label: 'lastword' };
  const shop = await project({ config: { forge: { ...settings, pollEvery: `${POLL_MS}ms` } } });
  await promisify(execFile)('git', ['push', dir, 'main'], { cwd: shop.repo });
  shop.git('switch', '--quiet', '--create', 'work');
  shop.git('rm', '--quiet', '-r', 'part-0');
  shop.git('commit', '--quiet', '--message=Work');
  shop.git('switch', '--quiet', 'main');

  const input = { branch: 'work', policy: { stages: [{ name: 'sign-off', approvers: ['lead'] }] } };
  const tasks = [];
  while (tasks.length < PULL_REQUESTS) {
    const batch = await Promise.all(Array.from({ length: 10 }, () => shop.start('held', input)));
    await Promise.all(batch.map(settled));
    tasks.push(...batch);
  }
  while (issues.filter(({ comments }) => comments.some(({ body }) => body.includes('waits for'))).length < tasks.length)
    await delay(500);
  // A change is looked at for ten seconds.
  await delay(15_000);

  const polls = () => github.calls.filter((call) => /pulls\?state=all.*&page=1$/.test(call)).length;
  const afterPolls = async (count) => {
    for (const last = polls() + count; polls() < last;) await delay(10);
    await delay(POLL_MS / 2);
    return { ...github.usage.bot };
  };
  const [before, after] = [await afterPolls(1), await afterPolls(IDLE_POLLS)];
  for (const [kind, what] of Object.entries({ counted: 'that count', all: 'with those answered "not modified"' })) {
    const calls = ((after[kind] - before[kind]) / IDLE_POLLS) * POLLS_AN_HOUR;
    const options = { most: 0.05, unit: String, against: "(GitHub's limit)" };
    compare(`Calls an hour for ${tasks.length} idle pull requests, ${what}`, calls, HOURLY_LIMIT, options);
  }

  const [times, counts] = [[], []];
  for (const [index, task] of tasks.slice(0, REVIEWS).entries()) {
    const { pullRequest, seq } = await task.state();
    await afterPolls(1);
    await delay((index / REVIEWS) * POLL_MS);
    await fetch(`${github.url}/api/v3/repos/acme/shop/pulls/${pullRequest.number}/reviews`, {
      method: 'POST',
      headers: { authorization: `token ${lead.token}` },
      body: JSON.stringify({ event: 'APPROVE' }),
    });
    const [sentMs, first] = [Date.now(), polls()];
    while ((await task.state()).seq === seq) await delay(20);
    times.push(Date.now() - sentMs);
    counts.push(polls() - first);
  }
  compare('Polls that begin between a review and its effect, at most', Math.max(...counts), 1, {
    most: 1,
    unit: String,
  });
  report(
    `From a review to its effect, with a poll every ${POLL_MS / 1000} s`,
    `${ms(median(times))}, at most ${ms(Math.max(...times))}`,
  );
}
