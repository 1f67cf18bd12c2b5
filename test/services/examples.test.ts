import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { neverApproves } from '../support/agents.ts';
import { repositoryAt, scratch } from '../support/repository.ts';
import { world } from '../support/world.ts';

test('the ticket service starts a task, hears its events and closes it on a merge', async () => {
  const { env, taskQueue, lastword } = await world({
    config: { policy: { maxReviewRounds: 2 } },
    agents: { critic: neverApproves },
  });
  const service = spawn(process.execPath, ['examples/ticket-service/server.mjs'], {
    env: { ...process.env, ...env, TASK_QUEUE: taskQueue, TOKEN: 'token', PORT: '0' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void service.kill());
  const lines = [];
  service.stdout.on('data', (block) => lines.push(...String(block).trim().split('\n')));
  await expect.poll(() => lines[0]).toContain('Listening');
  const post = async (path, body, token = 'token') => {
    const request = { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
    const response = await fetch(`${lines[0].split(' ').at(-1)}/${path}`, request);
    return [response.status, await response.json()];
  };

  const ticket = { number: 9042, text: 'Add a date filter', assignee: 'lead' };
  expect((await post('tickets', ticket, 'guess'))[0]).toBe(401);
  expect(await post('tickets', ticket)).toEqual([200, { task: 'ticket-9042' }]);
  expect(await post('tickets', ticket)).toEqual([200, { task: 'ticket-9042' }]);
  expect((await post('tickets', { ...ticket, text: 'Another' }))[0]).toBe(409);
  expect((await post('tickets', { ...ticket, text: '' }))[0]).toBe(400);
  await expect.poll(() => lines).toContain('ticket-9042: waits for lead');

  const merge = { branch: 'lastword/ticket-9042', by: 'lead' };
  expect(await post('merged', merge)).toMatchObject([200, { status: 'accepted' }]);
  await expect
    .poll(() => lines.slice(1))
    .toEqual(['round 0', 'round 1', 'waits for lead', 'merged'].map((line) => `ticket-9042: ${line}`));
  expect(await post('merged', merge)).toMatchObject([200, { status: 'accepted' }]);
  expect((await lastword.task('ticket-9042').state()).metadata).toEqual({ ticket: 9042 });
});

test('open-pr.sh pushes an approved task and opens one pull request for it', async () => {
  const dir = scratch();
  const gh = `#!/bin/sh
cd ${dir}
case "$2" in
  list) if [ -e args ]; then echo 1; else echo 0; fi ;;
  create) cat > body; printf '%s\\n' "$@" >> args ;;
esac`;
  writeFileSync(join(dir, 'gh'), gh, { mode: 0o755 });
  vi.stubEnv('PATH', `${dir}:${process.env.PATH}`);
  onTestFinished(vi.unstubAllEnvs);
  const script = resolve('examples/open-pr.sh');
  const { start, repo } = await world({ config: { notify: [{ command: [script], on: ['task.ended'] }] } });
  const origin = repositoryAt(scratch());
  origin.git('init', '--quiet', '--bare');
  repo.git('remote', 'add', 'origin', origin.dir);

  const title = '--fix $(touch oops) "dates"';
  const state = await (await start({ request: `${title}\n\nThanks, @everyone` })).result();
  const read = (name) => readFileSync(join(dir, name), 'utf8');
  const args = `${['pr', 'create', '--head', state.branch, '--base', 'main', `--title=${title}`, '--body-file', '-'].join('\n')}\n`;
  await expect.poll(() => read('args')).toBe(args);
  expect(origin.git('rev-parse', state.branch)).toBe(state.commit);
  expect(read('body')).toMatch(/^ {4,}Thanks, @everyone$/m);
  expect(existsSync(join(repo.dir, 'oops'))).toBe(false);

  const deliver = (status) =>
    spawnSync(script, { cwd: repo.dir, input: JSON.stringify({ state: { ...state, status }, account: '' }) }).status;
  expect(deliver('approved')).toBe(0);
  expect(read('args')).toBe(args);
  writeFileSync(join(dir, 'gh'), '#!/bin/sh\nexit 1');
  expect([deliver('rejected'), deliver('approved')]).toEqual([0, 1]);
});
