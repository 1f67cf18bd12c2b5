import { expect, test } from 'vitest';
import { changesFiles, inTurn, writes } from '../support/agents.ts';
import { approved, awaitingSignOff, changesOf, runs, squash } from '../support/branches.ts';
import { eventsOf, held, world } from '../support/world.ts';

const LINES = Array.from({ length: 30 }, (_, index) => `line ${index}\n`).join('');
const FILES = { 'shop.js': LINES, 'logo.bin': '\0base', 'package-lock.json': '{\n"version": 1\n}\n' };
const edit = (line, word) => `sed -i.bak 's/^line ${line}$/${word}/' shop.js; rm shop.js.bak`;

/** The worker's first run does `ours`, while a person commits `theirs` to main. */
async function colliding(ours, theirs, ...later) {
  const first = (run) => {
    runs(
      `${theirs}; git add -A -- . ':!lastword.yaml'; git -c user.name=P -c user.email=p@example.com commit -qm 'Their purpose'`,
    )({ cwd: place.repo.dir });
    return runs(ours)(run);
  };
  const place = await world({ files: FILES, agents: { coder: inTurn(first, ...later) } });
  return place;
}

test('a clean merge changes nothing, and costs no run', async () => {
  const { start, repo, trace } = await colliding(edit(2, 'ours'), edit(20, 'theirs'));
  const result = await approved(await start());
  expect([trace(), result.baseCommit]).toEqual(['i0 R', repo.git('rev-parse', 'main^')]);
  expect(result.moved).toMatchObject({ base: repo.git('rev-parse', 'main'), conflicts: [] });
});

test.for([
  ['content', edit(2, 'ours'), edit(2, 'theirs'), 'shop.js', 'grep -q "^<<<<<<<" shop.js; echo both >shop.js'],
  [
    'a rename against an edit',
    edit(2, 'ours'),
    `${edit(2, 'theirs')}; git mv shop.js store.js`,
    'store.js',
    'grep -q ours store.js; echo both >store.js',
  ],
  ['a deletion against an edit', edit(2, 'ours'), 'rm shop.js', 'shop.js', 'mv shop.js kept.js'],
  ['a binary file', "printf '\\0ours' >logo.bin", "printf '\\0theirs' >logo.bin", 'logo.bin', 'grep -q ours logo.bin'],
  [
    'a lock file',
    'echo ours >package-lock.json',
    'echo theirs >package-lock.json',
    'package-lock.json',
    'echo "{}" >package-lock.json',
  ],
])(
  'a conflict in %s takes one run and one review, and gives a commit with both parents',
  async ([, ours, theirs, path, resolves]) => {
    const { start, repo, trace } = await colliding(ours, `${theirs}; echo x >other.txt`, runs(resolves));
    const task = await start();
    const result = await approved(task);
    const [first] = await eventsOf(task, 'commit');
    expect([trace(), result.changesRequestedCount]).toEqual(['i0 m0 R', 0]);
    expect(await eventsOf(task, 'conflict')).toMatchObject([{ paths: [path] }]);
    expect(await eventsOf(task, 'run.started')).toHaveLength(3);
    expect(repo.git('log', '-1', '--format=%P', result.branch)).toBe(
      `${first.commit} ${repo.git('rev-parse', 'main')}`,
    );
    expect(changesOf(repo, result)).toHaveLength(1);
    expect(repo.git('for-each-ref', 'refs/lastword')).toBe('');
  },
);

test.for([
  ['all of them', 'true'],
  ['only the middle one', "grep -v '^[<|>]' shop.js >x; mv x shop.js"],
  ['in a file that it moved', 'mv shop.js moved.js'],
])('markers that the worker leaves (%s) reach no reviewer', async ([, leaves]) => {
  const { start, trace } = await colliding(
    edit(2, 'ours'),
    edit(2, 'theirs'),
    runs(leaves),
    runs('rm -f moved.js; echo both >shop.js'),
  );
  const task = await start();
  await approved(task);
  expect([trace(), (await eventsOf(task, 'review'))[0].source]).toEqual(['i0 m0 s1 R', 'markers']);
});

test("a heading's underline is no marker", async () => {
  const underlined = (word) => `printf 'History\\n=======\\n${word}\\n' >NEWS`;
  const { start, trace } = await colliding(underlined('ours'), underlined('theirs'), runs(underlined('both')));
  await approved(await start());
  expect(trace()).toBe('i0 m0 R');
});

test('existing work that conflicts is merged before it is reviewed, and its own branch is left alone', async () => {
  const { start, repo, trace } = await world({ files: FILES, agents: { coder: writes({ 'shop.js': 'both\n' }) } });
  repo.git('branch', 'feature');
  const theirs = repo.commitOn('feature', { 'shop.js': 'feature\n' });
  repo.commit({ 'shop.js': 'main\n' });
  await approved(await start({ branch: 'feature' }));
  expect([trace(), repo.git('rev-parse', 'feature')]).toEqual(['m0 R', theirs]);
});

test("a protected path that the base changed is no part of the worker's merge", async () => {
  const { start, configure } = await colliding(
    edit(2, 'ours'),
    `${edit(2, 'theirs')}; echo x >ci.yml`,
    writes({ 'shop.js': 'both\n' }),
  );
  configure({ protect: ['ci.yml'] });
  expect((await approved(await start())).protectedPaths).toEqual([]);
});

test.for([
  ['fast-forward', (repo, branch) => repo.git('merge', branch)],
  ['squash', squash],
])('a %s that was reverted ends nothing, and the work can still land', async ([, merge]) => {
  const { repo, task, state } = await awaitingSignOff({ config: { policy: { land: true } } });
  merge(repo, state.branch);
  repo.git('revert', '--no-edit', 'HEAD');
  await task.requestChanges({ by: 'lead', hold: 1, comment: 'More' });
  const { commit } = await held(task, 2);
  await task.approve({ by: 'lead', hold: 2 });
  expect((await task.result()).mergeCommit).toBe(repo.git('rev-parse', 'main'));
  expect(repo.git('show', 'main:work.txt')).toBe(repo.git('show', `${commit}:work.txt`));
});

test('markers do not pass after the task has been reopened either', async () => {
  const { start } = await colliding(edit(2, 'ours'), edit(2, 'theirs'), changesFiles);
  const task = await start({ policy: { maxReviewRounds: 1 } });
  await held(task);
  await task.reject({ by: 'lead', hold: 1 });
  await task.reopen({ by: 'lead', comment: 'Go on' });
  expect((await held(task, 2)).latestReview).toMatchObject({ source: 'markers', phase: 'standard' });
});
