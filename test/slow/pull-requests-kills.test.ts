import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { spawnWorker } from '../durability/processes.ts';
import { useForge } from '../forges/shop.ts';

// Temporal takes 20 seconds to give up on a dead worker, so the calls that create something share one task, and calls
// that can be under way together share a kill.

describe.each(['gitea', 'github'])('%s', (type) => {
  const shop = useForge(type);

  test('a worker that is killed as the forge answers leaves one of each', async () => {
    const replies = (reply, first = '') => ({
      command: ['sh', '-c', `cat >/dev/null; ${first} echo '${JSON.stringify(reply)}'`],
    });
    const { remote, proxy, repo, env, lastword, clone } = await shop({
      worker: false,
      forge: { label: 'lastword' },
      policy: { land: true },
      config: {
        agents: {
          coder: replies({ summary: 'Done.' }, 'env | grep -c SHOP_BOT > work.txt;'),
          critic: replies({ verdict: 'approved', summary: 'Good.' }),
        },
      },
    });
    const issue = await remote.addIssue('lead', 'Filter orders', 'By date.');
    await remote.label('lead', issue);
    const number = issue + 1;

    const rounds = [[`issues/${issue}/comments`, '/pulls'], [`issues/${number}/comments`], ['/merge']];
    const startWorker = () => spawnWorker(join(repo.dir, 'lastword.yaml'), env);
    let [worker, kills, answered] = [undefined, 0, 0];
    proxy.meddle = (call) => {
      const calls = rounds[kills] ?? [];
      if (!/^(POST|PUT)/.test(call) || !calls.some((end) => call.endsWith(end))) return undefined;
      return async () => {
        // The answer stays here until the worker is dead.
        const round = kills;
        if (++answered < calls.length) return await expect.poll(() => kills).toBeGreaterThan(round);
        await (await worker).end('SIGKILL');
        [kills, answered, worker] = [kills + 1, 0, startWorker()];
      };
    };
    worker = startWorker();
    const slowly = { timeout: 200_000, interval: 500 };
    await expect.poll(() => kills, slowly).toBe(2);
    await remote.review('lead', number, 'approve');
    await expect.poll(() => kills, slowly).toBe(3);

    const result = await lastword.task(`acme-${remote.name}-issue-${issue}`).result();
    const main = await clone();
    expect(result).toMatchObject({ status: 'merged', mergeCommit: main.git('rev-parse', 'HEAD'), usage: { runs: 2 } });
    expect([main.git('rev-list', '--count', 'HEAD'), main.git('show', 'HEAD:work.txt')]).toEqual(['2', '0']);
    expect(await remote.pulls()).toHaveLength(1);
    await expect.poll(() => remote.comments(number), slowly).toEqual([expect.stringContaining(': merged')]);
    expect(await remote.comments(issue)).toHaveLength(1);
    expect((await lastword.list()).tasks).toHaveLength(1);
  });
});
