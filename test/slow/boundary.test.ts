import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { APPROVE, logFiles, sh, spawnWorker } from '../failures/support.ts';
import { approves, blocker, inTurn, needsWork, writes } from '../support/agents.ts';
import { MAIN } from '../support/cli.ts';
import { scratch } from '../support/repository.ts';
import { eventsOf, held, world } from '../support/world.ts';

/** Every string and payload in a history. */
function textOf(value) {
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return value && typeof value === 'object' ? Object.values(value).map(textOf).join(' ') : String(value);
}

test('git hooks and settings that a worker leaves never run, and never reach the user’s repository', async () => {
  const marks = scratch();
  const plant = `
    date +%N$LASTWORD_ROUND > work.txt; printf '* diff=evil\\nREADME.md filter=evil\\n' > .gitattributes
    git branch planted; git tag planted
    hooks=$(git rev-parse --git-path hooks); mkdir -p $hooks
    for hook in pre-commit post-commit post-checkout post-index-change reference-transaction; do
      printf '#!/bin/sh\\ntouch ${marks}/%s\\n' $hook > $hooks/$hook; chmod +x $hooks/$hook
    done
    for key in core.fsmonitor filter.evil.clean filter.evil.smudge diff.evil.textconv diff.external; do
      git config $key "touch ${marks}/$key; cat"
    done
    git config --list --local`;
  const { start, repo, stateDir } = await world({
    config: { agents: { coder: sh(plant) }, checks: ['git status && git diff $LASTWORD_BASE && git checkout HEAD'] },
    agents: { critic: inTurn(needsWork(blocker('Again.')), approves) },
  });
  const gitState = () => [repo.git('config', '--list', '--local'), readdirSync(join(repo.dir, '.git/hooks'))];
  const before = gitState();
  const task = await start();

  expect(await task.result()).toMatchObject({ status: 'approved', round: 1 });
  expect(logFiles(stateDir, task, 'coder.log')[0]).toContain('core.fsmonitor=touch');
  expect(readdirSync(marks)).toEqual([]);
  expect(gitState()).toEqual(before);
  expect(repo.git('for-each-ref')).not.toContain('planted');
});

test('what a reviewer edits and commits never reaches the branch; what a worker leaves uncommitted does', async () => {
  const critic = sh(`echo mine > work.txt; touch mine; git add -A && git commit -qm mine && ${APPROVE}`);
  const { start, repo } = await world({ config: { agents: { coder: sh('echo work > work.txt'), critic } } });
  const { status, branch } = await (await start()).result();
  expect(status).toBe('approved');
  expect(repo.git('log', '--format=', '--name-only', `main..${branch}`)).toBe('work.txt');
  expect(repo.git('show', `${branch}:work.txt`)).toBe('work');
});

test('a worker that changes nothing is a stall, and no reviewer runs', async () => {
  const { start, trace } = await world({ config: { agents: { coder: sh('true') } } });
  const state = await held(await start({ policy: { maxReviewRounds: 1 } }));
  expect([state.latestReview.source, trace()]).toEqual(['stall', '']);
});

test('a 1 MB diff is reviewed: the prompt passes 128 KiB on standard input, and says what it left out', async () => {
  const lines = (count) => `${'x'.repeat(99)}\n`.repeat(count);
  const seen = join(scratch(), 'prompt');
  const read = `grep -c '^+x' $(grep -o '/[^ ]*change.diff' ${seen})`;
  const { start, stateDir } = await world({
    config: { agents: { critic: sh(`cat > ${seen}; ${read}; ${APPROVE}`) } },
    agents: { coder: writes({ 'huge.txt': lines(10_000), 'large.txt': lines(1400), 'small.txt': 'THE SMALL ONE\n' }) },
  });
  const task = await start();
  expect((await task.result()).status).toBe('approved');
  const prompt = readFileSync(seen, 'utf8');
  expect(prompt.length).toBeGreaterThan(128 * 1024);
  expect(prompt).toContain('+THE SMALL ONE');
  expect(prompt.split('were left out')[1]).toContain('b/huge.txt');
  expect(logFiles(stateDir, task, 'critic.log')[0]).toMatch(/^11400\n/);
});

test('replies of 3 MB are bounded before they reach Temporal', async () => {
  const long = 'é'.repeat(1_500_000);
  const { start } = await world({
    agents: { coder: writes({ a: 'a' }, { summary: long }), critic: () => needsWork(blocker(long)) },
  });
  const state = await held(await start({ policy: { maxReviewRounds: 1 } }));
  expect(state.findings).toHaveLength(1);
  expect(JSON.stringify(state).length).toBeLessThan(500_000);
});

test('no secret is recorded or sent on, and agents and checks get neither Temporal nor a notification secret', async () => {
  const dir = scratch();
  const secrets = {
    OPENAI_API_KEY: 'dummy-model-key-1',
    FOR_THE_CODER: 'dummy-agent-key-2',
    HOOK_SECRET: `whsec_${btoa('dummy-hook-secret-3')}`,
  };
  // As if they had found them all on disk.
  const all = Object.values(secrets).join(' ');
  const leak = (name) => `env > ${dir}/${name}; cat ${dir}/found; cat ${dir}/found >&2`;
  const reply = (fields) => `printf '{${fields}}' "$(cat ${dir}/found)"`;
  const given = await world({
    worker: false,
    config: {
      setup: `echo '${all}' > ${dir}/found; ${leak('setup')}`,
      checks: [`${leak('check')}; test $LASTWORD_ROUND = 1`],
      agents: {
        coder: sh(`${leak('coder')}; touch $LASTWORD_ROUND; ${reply('"summary":"%s"')}`, {
          env: { MINE: '${FOR_THE_CODER}' },
        }),
        critic: sh(`${leak('critic')}; exit 1`, { attempts: 1, fallback: 'spare' }),
        spare: sh(reply('"verdict":"blocked","summary":"%s"')),
      },
      notify: [
        { command: ['sh', '-c', `cat > ${dir}/part; mv ${dir}/part ${dir}/notification`] },
        { webhook: 'http://127.0.0.1:9/never-called', secret: '${HOOK_SECRET}', on: ['dispute'] },
      ],
    },
  });
  const { output } = spawnWorker(given, { variables: { ...secrets, TEMPORAL_NAMESPACE: 'default' } });
  const task = await given.start();
  expect((await held(task)).hold.detail).toContain('[redacted] [redacted] [redacted]');
  await expect.poll(() => existsSync(join(dir, 'notification'))).toBe(true);

  const read = (name) => readFileSync(join(dir, name), 'utf8');
  const history = await given.temporal.workflow.getHandle(task.id).fetchHistory();
  const records = {
    history: textOf(history),
    logs: logFiles(given.stateDir, task).join(''),
    notification: read('notification'),
    commits: given.repo.git('log', '--all'),
  };
  for (const [name, text] of Object.entries(records)) expect(text, name).toContain('[redacted]');
  for (const secret of Object.values(secrets)) expect(JSON.stringify([records, output()])).not.toContain(secret);

  for (const name of ['setup', 'coder', 'check', 'critic'])
    expect(read(name), name).not.toMatch(/TEMPORAL_|LASTWORD_STATE_DIR|whsec_/);
  expect(read('setup') + read('check')).not.toContain('dummy-');
  expect(read('coder')).toContain('MINE=dummy-agent-key-2');
  expect(
    read('coder')
      .match(/^LASTWORD_(ROLE|TASK|STAGE|PHASE|ROUND)=.*/gm)
      .sort(),
  ).toEqual(
    ['PHASE=standard', 'ROLE=worker', 'ROUND=1', 'STAGE=review', `TASK=${task.id}`].map((line) => `LASTWORD_${line}`),
  );
});

test('a decision from inside an agent is refused, even if it knows the way to Temporal', async () => {
  const { start, configure, env, repo, stateDir } = await world({
    agents: { critic: () => ({ verdict: 'blocked', summary: 'Ask.' }) },
  });
  const waiting = await start();
  await held(waiting);
  const approve = `TEMPORAL_ADDRESS=${env.TEMPORAL_ADDRESS} node ${MAIN} approve ${waiting.id} --as lead --hold 1`;
  configure({ agents: { meddler: sh(`cd ${repo.dir}; ${approve}`, { attempts: 1 }) } });
  const meddling = await start({ policy: { worker: 'meddler' } });
  await held(meddling);

  expect(logFiles(stateDir, meddling, '.log')[0]).toContain('Decisions are for people');
  expect(await eventsOf(waiting, 'decision.accepted')).toEqual([]);
});
