import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cloneAt, historyOf, logsOf, ONE_ROUND, remoteOf } from '../approval/support.ts';
import { approves, changesFiles, inTurn, writes } from '../support/agents.ts';
import { approved, awaitingSignOff, changesOf, runs } from '../support/branches.ts';
import { makeRepository, writeFiles } from '../support/repository.ts';
import { eventsOf, held, world } from '../support/world.ts';

// What is never published, and the way out of each refusal.

const SECRET = 'kq83-hd72-ZZ19-pw05';

async function withSecret(coder, files) {
  const made = await world({ files, config: { copy: ['.env'] }, agents: { coder } });
  writeFiles(made.repo.dir, { '.env': `PGPASSWORD=${SECRET}\n` });
  return made;
}

async function byUrl({ config, files, ...options }) {
  const repo = makeRepository(files);
  const remote = remoteOf(repo);
  return { remote, ...(await world({ ...options, repo, config: { ...config, repo: remote.url } })) };
}

test.for([
  ['a copy of .env', 'cp .env leak'],
  ['source code', `echo "connect('${SECRET}')" >leak`],
  ['an encoded copy', 'base64 <.env >leak'],
])('a secret in %s is never committed, and no reviewer runs', async ([, script]) => {
  const { start, repo, trace, prompts, stateDir } = await withSecret(inTurn(runs(`touch work; ${script}`), writes({})));
  expect(changesOf(repo, await approved(await start()))).toEqual(['A work']);
  expect(trace()).toBe('i0 s1 R');
  expect(prompts('worker')[1]).toContain('leak: it holds a secret (PGPASSWORD in .env)');
  expect(historyOf(repo)).not.toContain('leak');
  expect(logsOf(stateDir)).not.toContain(SECRET);
});

test('the rest of an edit that held a secret is there for the next round', async () => {
  const coder = inTurn(
    runs(`printf 'useful\\n${SECRET}\\n' >>app`),
    runs('grep -v redacted .git/lastword/kept/app >app'),
  );
  const { start, repo } = await withSecret(coder, { app: 'old\n' });
  expect(repo.git('show', `${(await approved(await start())).commit}:app`)).toBe('old\nuseful');
});

test('a value that the repository holds already is no secret', async () => {
  const { start, trace } = await withSecret(runs('cp .env sample'), { '.env.example': `PGPASSWORD=${SECRET}\n` });
  await approved(await start());
  expect(trace()).toBe('i0 R');
});

test('a file over maxFileSize goes back to the worker, and never enters git', async () => {
  const { start, repo, cli } = await world({ agents: { coder: runs('touch work; truncate -s 300M big.bin') } });
  const state = await held(await start(ONE_ROUND));
  expect(state.leftOut).toEqual([{ path: 'big.bin', why: 'it is 300MB, and maxFileSize is 50MB' }]);
  expect((await cli('show', state.id)).stdout).toContain('sent back by commit rules');
  expect(changesOf(repo, state)).toEqual(['A work']);
  expect(repo.git('cat-file', '--batch-all-objects', '--batch-check')).not.toContain(String(300 * 1024 * 1024));
});

test('a flood of new files is left out, and the work beside it is not', async () => {
  const flood =
    'for p in a b c; do mkdir -p web/node_modules/$p; (cd web/node_modules/$p; seq 2000 | xargs touch); done';
  const { start, repo } = await world({ agents: { coder: runs(`${flood}; touch web/app.js`) } });
  const state = await held(await start(ONE_ROUND));
  expect(state.leftOut).toMatchObject([{ path: 'web/node_modules/', why: expect.stringContaining('6000 new files') }]);
  expect(changesOf(repo, state)).toEqual(['A web/app.js']);
});

const ENCRYPTED = {
  files: { '.gitattributes': 'vault/** filter=crypt\n' },
  agents: { coder: writes({ 'vault/a': 'clear' }) },
};

test('a file whose git filter is missing is refused', async () => {
  const { start, remote } = await byUrl(ENCRYPTED);
  const { leftOut } = await held(await start(ONE_ROUND));
  expect(leftOut).toMatchObject([{ path: 'vault/a', why: expect.stringContaining('"crypt"') }]);
  expect(historyOf(remote)).not.toContain('clear');
});

test('a filter that the repository has is applied, with the keys in its git folder', async () => {
  const { start, repo } = await world(ENCRYPTED);
  writeFiles(repo.dir, { '.git/crypt/key': 'n-za-m' });
  repo.git('config', 'filter.crypt.clean', 'tr a-z $(cat "$(git rev-parse --git-dir)/crypt/key")');
  repo.git('config', 'filter.crypt.smudge', 'tr a-z n-za-m');
  expect(repo.git('show', `${(await approved(await start())).commit}:vault/a`)).toBe('pyrne');
});

test('a filter that fails holds the task, and nothing is committed in clear', async () => {
  const { start, repo } = await world(ENCRYPTED);
  repo.git('config', 'filter.crypt.clean', 'no-such-program');
  expect((await held(await start())).hold).toMatchObject({
    reason: 'blocked',
    detail: expect.stringContaining('crypt'),
  });
  expect(historyOf(repo)).not.toContain('clear');
});

test.for(['a path', 'a URL'])('Git LFS works both ways with %s as `repo`', async (kind) => {
  const repo = makeRepository({ '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' });
  repo.git('lfs', 'install', '--local');
  repo.commit({ 'old.bin': 'old data' });
  const remote = remoteOf(repo);
  repo.git('lfs', 'push', '--all', remote.url, 'main');
  const { start } = await world({
    repo,
    config: {
      repo: kind === 'a URL' ? remote.url : '.',
      maxFileSize: '1KB',
      checks: ['grep -q old old.bin && test -s new.bin'],
    },
    agents: { coder: runs('test -z "$(git status --porcelain)"; seq 1000 >new.bin') },
  });
  const { commit } = await approved(await start());
  const clone = cloneAt(kind === 'a URL' ? remote : repo, commit);
  expect(clone.git('show', 'HEAD:new.bin')).toContain('oid sha256:');
  clone.git('lfs', 'install', '--local');
  clone.git('lfs', 'pull');
  expect(clone.git('grep', '--count', '--text', '--no-index', '', 'new.bin')).toBe('new.bin:1000');
});

test('a file in Git LFS is searched for secrets whatever its size, also where two pieces of it meet', async () => {
  const repo = makeRepository({ '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' });
  repo.git('lfs', 'install', '--local');
  writeFiles(repo.dir, { '.env': `PGPASSWORD=${SECRET}\n` });
  const dump = `{ head -c ${2 * 1024 * 1024 - 20} /dev/urandom; cat .env; seq 1000; } >dump.bin`;
  const { start, prompts } = await world({
    repo,
    config: { copy: ['.env'], maxFileSize: '1KB' },
    agents: { coder: inTurn(runs(`${dump}; seq 500000 >clean.bin`), writes({})) },
  });
  expect(changesOf(repo, await approved(await start()))).toEqual(['A clean.bin']);
  expect(prompts('worker')[1]).toContain('dump.bin: it holds a secret (PGPASSWORD in .env)');
});

const PROTECTED = { files: { '.github/ci.yml': 'safe\n' }, config: { protect: ['.github/**'] } };
const editsWorkflow = writes({ '.github/ci.yml': 'unsafe\n', work: '' });

test('a commit that changes a protected path is never on the branch', async () => {
  const { start, remote } = await byUrl({
    ...PROTECTED,
    agents: { coder: inTurn(editsWorkflow, runs('git checkout main -- .github')) },
  });
  const result = await approved(await start());
  expect(changesOf(remote, result)).toEqual(['A work']);
  expect(remote.git('log', '--patch', result.branch)).not.toContain('unsafe');
});

test('it is shown, stays off the branch of a task that is rejected, and goes on it once a person approves', async () => {
  const { start, repo, cli } = await world({ ...PROTECTED, agents: { coder: editsWorkflow } });
  const [yes, no] = [await start(ONE_ROUND), await start(ONE_ROUND)];
  const states = [await held(yes), await held(no)];
  expect((await cli('diff', yes.id)).stdout).toContain('+unsafe');
  expect(states.map(({ onBranch, branch }) => [onBranch, repo.git('rev-parse', branch)])).toEqual(
    states.map(({ baseCommit }) => [false, baseCommit]),
  );
  await Promise.all([yes.approve({ by: 'lead', hold: 1 }), no.reject({ by: 'lead', hold: 1 })]);
  const ends = await Promise.all([yes.result(), no.result()]);
  expect(ends.map(({ branch }) => repo.git('rev-parse', branch))).toEqual([ends[0].commit, ends[1].baseCommit]);
});

test.for(['lastword.yaml', 'sub/lastword.yaml', 'lastword.lessons.md', 'tools/review.sh'])(
  '%s is protected without being named',
  async (path) => {
    const { start } = await world({
      files: { 'tools/review.sh': 'exit 1\n' },
      config: { agents: { critic: { command: ['sh', 'tools/review.sh'] } } },
      agents: { coder: writes({ [path]: 'mine\n' }) },
    });
    expect(await held(await start(ONE_ROUND))).toMatchObject({ protectedPaths: [path], onBranch: false });
  },
);

function refuseLargeFiles(remote) {
  const hook = `while read old new ref; do
    git rev-list --objects $new --not --all 2>/dev/null | grep -q big.bin && { echo too large; exit 1; }
  done; exit 0`;
  writeFiles(remote.dir, { 'hooks/pre-receive': `#!/bin/sh\n${hook}\n` });
  chmodSync(join(remote.dir, 'hooks/pre-receive'), 0o755);
}

test.for([
  ['the same host', () => {}, ['A fixed', 'A work']],
  ['a host that never had the commit', (stateDir) => rmSync(stateDir, { recursive: true }), ['A fixed']],
])('after the remote refuses a commit, the worker can mend it on %s', async ([, loseHost, changes]) => {
  const { start, remote, prompts, stateDir } = await byUrl({
    agents: { coder: inTurn(writes({ 'big.bin': 'x', work: '' }), runs('rm -f big.bin; touch fixed')) },
  });
  refuseLargeFiles(remote);
  const task = await start();
  expect((await held(task)).hold).toMatchObject({ reason: 'blocked', detail: expect.stringContaining('too large') });
  loseHost(stateDir);
  await task.requestChanges({ by: 'lead', hold: 1, comment: 'Remove big.bin' });
  const result = await task.result();
  expect([result.status, changesOf(remote, result)]).toEqual(['approved', changes]);
  expect(prompts('worker')[1]).toContain('too large');
});

test('a refused commit cannot be approved', async () => {
  const { start, remote } = await byUrl({ agents: { coder: writes({ 'big.bin': 'x' }) } });
  refuseLargeFiles(remote);
  const task = await start();
  await held(task);
  expect(await task.approve({ by: 'lead', hold: 1 })).toMatchObject({ reason: expect.stringContaining('too large') });
});

test('a recorded commit that waits for a slot outlasts `git gc --prune=now`', async () => {
  let release;
  const occupied = new Promise((resolve) => {
    release = resolve;
  });
  const coder = async (run) => {
    if (run.taskId === 'gc-occupier') await occupied;
    else {
      const occupier = await start({ id: 'gc-occupier' });
      await expect.poll(() => occupier.waitingFor()).toBe('slot');
    }
    return changesFiles(run);
  };
  const { start, repo, trace } = await world({ config: { concurrency: 1 }, agents: { coder, critic: approves } });
  const task = await start();
  await expect.poll(() => eventsOf(task, 'commit')).toHaveLength(1);
  // Only then is no git at work beside `gc`.
  await expect.poll(trace).toBe('i0 i0');
  const { commit, branch } = await task.state();
  expect(repo.git('rev-parse', branch)).not.toBe(commit);
  repo.git('gc', '--prune=now');
  release();
  expect((await approved(task)).commit).toBe(commit);
});

async function resetInHold() {
  const made = await awaitingSignOff();
  await made.task.requestChanges({ by: 'lead', hold: 1, comment: 'More' });
  const { branch } = await held(made.task, 2);
  made.repo.git('branch', '--force', branch, `${branch}^`);
  return { ...made, branch, earlier: made.state.commit };
}

test('an approval is refused once a person has moved the branch back, and the branch stays there', async () => {
  const { task, repo, branch, earlier } = await resetInHold();
  expect(await task.approve({ by: 'lead', hold: 2 })).toMatchObject({ reason: expect.stringContaining('has moved') });
  expect(repo.git('rev-parse', branch)).toBe(earlier);
});

test('the commit that they moved it to can be approved by name', async () => {
  const { task, earlier } = await resetInHold();
  await task.approve({ by: 'lead', hold: 2, commit: earlier });
  expect(await task.result()).toMatchObject({ status: 'approved', commit: earlier });
});

test('and further work goes on from it', async () => {
  const { task, repo, earlier } = await resetInHold();
  await task.requestChanges({ by: 'lead', hold: 2, comment: 'Another way' });
  expect(repo.git('rev-parse', `${(await held(task, 3)).commit}^`)).toBe(earlier);
});

test('a file over maxFileSize that the repository has already may be moved', async () => {
  const { start, repo } = await world({
    files: { data: 'x'.repeat(2048) },
    config: { maxFileSize: '1KB' },
    agents: { coder: runs('mv data moved') },
  });
  expect(changesOf(repo, await approved(await start()))).toEqual(['D data', 'A moved']);
});

test('an encrypted file that is moved out from under its filter is not committed in clear', async () => {
  const { start, repo } = await world({ ...ENCRYPTED, agents: { coder: runs('mv vault open') } });
  for (const way of ['clean', 'smudge']) repo.git('config', `filter.crypt.${way}`, 'tr a-z n-za-m');
  repo.commit({ 'vault/a': 'clear' });
  expect((await held(await start(ONE_ROUND))).leftOut).toMatchObject([{ path: 'open/a' }]);
  expect(repo.git('log', '--all', '--patch', '--no-renames')).not.toContain('clear');
});

test('after git has refused a file, `requestChanges` reaches the worker, and the files are kept', async () => {
  const { start, stateDir } = await world({
    files: { '.gitattributes': '*.ps1 working-tree-encoding=UTF-16\n' },
    agents: { coder: inTurn(writes({ 'a.ps1': 'not UTF-16', other: 'worth keeping' }), changesFiles) },
  });
  const task = await start();
  expect((await held(task)).hold.reason).toBe('blocked');
  await task.requestChanges({ by: 'lead', hold: 1, comment: 'Leave PowerShell alone' });
  expect((await task.result()).status).toBe('approved');
  expect(logsOf(stateDir)).toContain('worth keeping');
});

test('a protected change that a person approved need not be undone by the next round', async () => {
  const stages = [
    { name: 'review', reviewers: ['critic'] },
    { name: 'sign-off', approvers: ['lead'] },
  ];
  const { start } = await world({ ...PROTECTED, agents: { coder: inTurn(editsWorkflow, changesFiles) } });
  const task = await start({ policy: { maxReviewRounds: 1, stages } });
  await held(task);
  await task.approve({ by: 'lead', hold: 1 });
  await held(task, 2);
  await task.requestChanges({ by: 'lead', hold: 2, comment: 'More' });
  expect(await held(task, 3)).toMatchObject({ hold: { reason: 'approval' }, onBranch: true });
});
