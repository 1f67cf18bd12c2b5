import { expect, test } from 'vitest';
import { CI, inCi, LEAD, SIGN_OFF, useForge } from '../../forges/shop.ts';
import { sees, useBrowser } from '../../support/browser.ts';
import { withPage } from '../../support/site.ts';

const visit = useBrowser();
const shop = useForge('github');

test("a task and its pull request link to each other, and the forge's failure is on the ladder", async () => {
  const { start, remote, linkFor, url } = await withPage(
    await shop({
      stages: [CI, SIGN_OFF],
      policy: { maxReviewRounds: 1 },
      config: { web: { url: 'https://lastword.example.com' } },
    }),
  );
  const task = await start();
  const { commit, pullRequest } = await inCi(task);
  expect((await remote.pull(pullRequest.number)).body).toContain(`https://lastword.example.com/tasks/${task.id}`);

  const page = await visit(linkFor(LEAD, `/tasks/${task.id}`).replace('https://lastword.example.com', url));
  expect(await page.getByRole('link', { name: 'Pull request #' }).getAttribute('href')).toBe(pullRequest.url);
  await remote.report(commit, 'tests', 'failure', 'expected 2 orders');
  await sees(page, 'expected 2 orders');
  await page.getByRole('button', { name: 'Round 0: First attempt, failed the checks' }).waitFor();
});
