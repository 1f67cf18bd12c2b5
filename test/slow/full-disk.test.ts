import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { MAIN } from '../support/cli.ts';
import { scratch } from '../support/repository.ts';
import { held, world } from '../support/world.ts';

const PRIVATE_MOUNTS = ['--map-root-user', '--mount'];
const canMount = spawnSync('unshare', [...PRIVATE_MOUNTS, 'mount', '-t', 'tmpfs', 'none', '/tmp']).status === 0;

test.skipIf(!canMount).for([
  ['the repository', true, false],
  ['the state directory', false, true],
  ['both', true, true],
])('when the disk of %s fills, the finished run is committed on resume', async ([, holdsRepo, holdsState]) => {
  const [disk, count] = [scratch(), join(scratch(), 'count')];
  const work = `echo ran >>${count}; echo work >work.txt; cat /dev/zero >${disk}/filler; echo '{"summary":"Paid for."}'`;
  const { repo, env, start } = await world({
    worker: false,
    config: {
      repo: holdsRepo ? join(disk, 'shop') : '.',
      agents: {
        coder: { command: ['sh', '-c', work] },
        critic: {
          command: [
            'sh',
            '-c',
            `grep -q 'Paid for' && test -s work.txt && echo '{"verdict":"approved","summary":"Good."}'`,
          ],
        },
      },
    },
  });
  // Only the worker's own mount namespace has the small disk.
  const script = `mount -t tmpfs -o size=4m none ${disk} && cp -r . ${disk}/shop && exec "$@"`;
  const worker = spawn('unshare', [...PRIVATE_MOUNTS, 'sh', '-c', script, 'sh', process.execPath, MAIN, 'worker'], {
    cwd: repo.dir,
    env: { ...process.env, ...env, ...(holdsState && { LASTWORD_STATE_DIR: join(disk, 'state') }) },
    stdio: 'ignore',
  });
  const exited = once(worker, 'exit');
  onTestFinished(async () => {
    worker.kill('SIGKILL');
    await exited;
  });

  const task = await start();
  expect((await held(task)).hold).toMatchObject({ reason: 'blocked', detail: expect.stringMatching(/space/i) });
  await task.resume({ by: 'lead', hold: 1 });
  await held(task, 2);
  rmSync(`/proc/${worker.pid}/root${disk}/filler`);
  await task.resume({ by: 'lead', hold: 2, comment: 'Made room' });
  await expect.poll(async () => (await task.state()).status).toBe('approved');
  expect(readFileSync(count, 'utf8')).toBe('ran\n');
});
