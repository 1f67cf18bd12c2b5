import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { checkResults, logsOf, ONE_ROUND, passesOnClone } from '../approval/support.ts';
import { approves, changesFiles, inTurn, neverApproves, writes } from '../support/agents.ts';
import { approved, changesOf, runs } from '../support/branches.ts';
import { scratch, writeFiles } from '../support/repository.ts';
import { held, world } from '../support/world.ts';

// Checks run on the commit's files and nothing else, so they say what a fresh clone would.

const DEPENDENCIES = {
  files: { '.gitignore': 'deps/\n', manifest: 'dates-1\n', 'app.sh': 'test -e deps/dates-1\n' },
  config: { setup: 'mkdir deps && cd deps && xargs touch <../manifest', checks: ['sh app.sh'] },
};

test('a needed file that git ignores fails the check, and is named and kept', async () => {
  const { start, prompts, stateDir } = await world({
    files: { '.gitignore': 'lib/\n', 'app.sh': 'true\n' },
    config: { checks: ['sh app.sh'] },
    agents: {
      coder: inTurn(
        writes({ 'app.sh': '. src/lib/dates.sh\n', 'src/lib/dates.sh': 'TODAY=monday\n' }),
        runs('cp -r .git/lastword/kept/src .; echo /lib/ >.gitignore'),
      ),
    },
  });
  const task = await start();
  await approved(task);
  expect(await checkResults(task)).toEqual([false, true]);
  expect(prompts('worker')[1]).toMatch(/Git ignores them[^#]*src\/lib\/dates\.sh/);
  expect(logsOf(stateDir)).toContain('TODAY=monday');
});

test('with no checks, the reviewer and people are told of the ignored file', async () => {
  const { start, prompts, cli } = await world({
    files: { '.gitignore': 'lib/\n' },
    agents: { coder: writes({ 'app.js': '', 'src/lib/dates.js': '' }) },
  });
  const { id } = await approved(await start());
  expect(prompts('reviewer')[0]).toContain('src/lib/dates.js');
  expect((await cli('show', id)).stdout).toMatch(/git ignores them\n {2}src\/lib\/dates\.js/);
});

test('a dependency that the worker bumps is the one that is checked', async () => {
  const { start } = await world({ ...DEPENDENCIES, agents: { coder: writes({ manifest: 'dates-2\n' }) } });
  expect((await held(await start(ONE_ROUND))).checks.status).toBe('failed');
});

test('a dependency that the worker adds without installing it is there for the checks', async () => {
  const coder = writes({ manifest: 'dates-1\nzones\n', 'app.sh': 'test -e deps/zones\n' });
  const { start, trace } = await world({ ...DEPENDENCIES, agents: { coder } });
  await approved(await start());
  expect(trace()).toBe('i0 R');
});

test('one that it installs without declaring it is not', async () => {
  const coder = writes({ 'deps/zones': '', 'app.sh': 'test -e deps/zones\n' });
  const { start } = await world({ ...DEPENDENCIES, agents: { coder } });
  expect((await held(await start(ONE_ROUND))).checks.status).toBe('failed');
});

test.for([[['true']], [[]]])(
  "the worker's dependencies are those of the commit that it starts from (checks: %j)",
  async ([checks]) => {
    const { start, trace } = await world({
      ...DEPENDENCIES,
      config: { ...DEPENDENCIES.config, checks },
      agents: {
        coder: inTurn(runs('echo zones >manifest; touch deps/stray'), runs('test "$(ls deps)" = zones; touch b')),
        critic: inTurn(neverApproves, approves),
      },
    });
    await approved(await start());
    expect(trace()).toBe('i0 R s1 R');
  },
);

test('a set-up that the worker breaks goes back to the worker', async () => {
  const { start, trace, prompts } = await world({
    ...DEPENDENCIES,
    agents: { coder: inTurn(runs('rm manifest'), runs('git checkout main -- manifest; touch b')) },
  });
  await approved(await start());
  expect(trace()).toBe('i0 s1 R');
  expect(prompts('worker')[1]).toMatch(/It works on the base[^#]*manifest/);
});

test('what a run on the base built never helps a commit to pass', async () => {
  const { start } = await world({
    files: { '.gitignore': 'out/\n', 'src/a': '', 'src/b': '' },
    config: { checks: ['mkdir -p out && cp src/* out && test -e out/b'] },
    agents: { coder: runs('rm -f src/b') },
  });
  const task = await start({ policy: { respec: false } });
  expect((await held(task)).hold.reason).toBe('exhausted');
  expect(new Set(await checkResults(task))).toEqual(new Set([false]));
});

test.for([
  ['an empty folder', 'mkdir left', 'test -e left'],
  ['a pipe', 'mkfifo src/left', 'test -e src/left'],
  ['a repository in a tracked folder', 'git init src', 'test -e src/.git'],
  ["a file's permissions", 'chmod 600 src/a', 'test "$(find src/a -perm 600)"'],
  ["a folder's permissions", 'chmod 700 src', 'test "$(find src -perm 700)"'],
  ['line endings that git converts', "printf 'a\\r\\n' >src/a.txt", 'grep -q "$(printf \'\\r\')" src/a.txt'],
  ['the target of an absolute link', 'ln -s "$PWD/src/a" link', 'test -e link'],
  ['the path in a snapshot', 'pwd >snapshot', 'test "$(cat snapshot)" = "$PWD"'],
  ['a setting', 'git config left.behind yes', 'git config left.behind'],
  ['a file with a name that is not UTF-8', 'touch "$(printf \'caf\\351.log\')"', 'ls | grep -a log$'],
])('%s that the worker leaves, and the commit lacks, does not reach the checks', async ([, script, check]) => {
  const { start } = await world({
    files: { 'src/a': '', '.gitattributes': '*.txt text\n', '.gitignore': '*.log\n' },
    config: { checks: [check] },
    agents: { coder: runs(`touch work; ${script}`) },
  });
  expect((await held(await start(ONE_ROUND))).checks.status).toBe('failed');
});

const FIXING = { files: { 'a.js': 'a\n' }, agents: { coder: writes({ 'b.js': 'b \n' }) } };
const TRIM = 'for file in *.js; do sed "s/ *$//" $file >trimmed && mv trimmed $file; done';

test('a check that mends tracked files has failed, and the worker is shown the difference', async () => {
  const { start } = await world({ ...FIXING, config: { checks: [TRIM] } });
  const { checks, latestReview } = await held(await start(ONE_ROUND));
  expect(checks.status).toBe('failed');
  expect(latestReview.summary).toMatch(/changed tracked files[\s\S]*-b \n\+b$/);
});

test('as a `format` line it mends the commit, and costs no round', async () => {
  const { start, trace, repo } = await world({ ...FIXING, config: { format: [TRIM], checks: [TRIM] } });
  const { commit } = await approved(await start());
  expect([trace(), repo.git('cat-file', '-s', `${commit}:b.js`)]).toEqual(['i0 R', '2']);
});

test('a formatter does not touch protected paths, or hide that the worker did nothing', async () => {
  const { start, trace, repo } = await world({
    files: { 'locked.js': 'x \n', 'open.js': 'y \n' },
    config: { format: [TRIM], protect: ['locked.js'] },
    agents: { coder: inTurn(writes({}), changesFiles) },
  });
  expect(changesOf(repo, await approved(await start()))).toEqual(['M open.js', 'A work.txt']);
  expect(trace()).toBe('i0 s1 R');
});

test('a check may change what it also changes on the base, and the next check sees the commit', async () => {
  const { start } = await world({
    files: { stamp: 'old\n' },
    config: { checks: ['date >stamp', 'grep -x old stamp'] },
  });
  expect((await approved(await start())).checks.status).toBe('passed');
});

test('a file that was committed with line endings that its attributes forbid is no change', async () => {
  const made = await world({ files: { 'a.txt': 'a\r\n' }, config: { checks: ['true'] } });
  made.repo.commit({ '.gitattributes': '*.txt text\n' });
  expect(changesOf(made.repo, await approved(await made.start()))).toEqual(['A work.txt']);
});

test('large files that a commit lacks reach the next worker, and are kept once, up to 1 GB each', async () => {
  const { start, stateDir } = await world({
    files: { '.gitignore': '*.bin\n' },
    config: { maxFileSize: '1MB', checks: ['true'] },
    agents: {
      coder: inTurn(
        runs('seq 100000 >table.bin; truncate -s 65M model.bin; truncate -s 1025M huge.bin; seq 300000 >dump.sql'),
        runs('cd .git/lastword/kept; wc -c dump.sql model.bin table.bin >../../../sizes; cp table.bin ../../..'),
      ),
    },
  });
  const task = await start();
  await approved(task);
  const logs = join(stateDir, 'logs', task.id);
  const kept = readdirSync(logs, { recursive: true }).filter((path) => path.includes('.kept/'));
  expect(kept.sort().map((path) => [path.replace(/.*_(run-\d).*\//, '$1 '), statSync(join(logs, path)).size])).toEqual([
    ['run-1 dump.sql', 1_988_895],
    ['run-1 model.bin', 65 * 2 ** 20],
    ['run-2 table.bin', 588_895],
  ]);
});

test.for(['600K', '70M'])('an ignored file of %s that holds a secret is named, and not kept', async (size) => {
  const token = `ghp_${randomBytes(18).toString('hex')}`;
  const { start, stateDir } = await world({
    files: { '.gitignore': '*.log\n' },
    agents: { coder: runs(`touch work; truncate -s ${size} large.log; echo ${token} | tee small.log >>large.log`) },
  });
  const { id, ignoredFiles } = await approved(await start());
  const kept = readdirSync(join(stateDir, 'logs', id), { recursive: true }).filter((path) => path.includes('.kept/'));
  expect([ignoredFiles, kept.map((path) => basename(path))]).toEqual([['large.log', 'small.log'], ['small.log']]);
});

test('`cache` alone is kept from run to run, and is never committed', async () => {
  const { start, repo, stateDir } = await world({
    config: {
      cache: ['target'],
      checks: ['mkdir -p target other; echo x | tee -a target/n >>other/n; echo runs: $(cat target/n other/n)'],
    },
    agents: { critic: inTurn(neverApproves, approves) },
  });
  expect(changesOf(repo, await approved(await start()))).toEqual(['A work.txt']);
  expect(
    logsOf(stateDir)
      .match(/^runs: [x ]+$/gm)
      .sort(),
  ).toEqual(['runs: x x', 'runs: x x x']);
});

test.for([
  ['core.fileMode', (repo) => repo.git('config', 'core.fileMode', 'false'), 'touch new; chmod +x new', 'test -x new'],
  ['core.symlinks', (repo) => repo.git('config', 'core.symlinks', 'false'), 'ln -s a new', 'test -L new'],
  ['core.ignoreCase', (repo) => repo.git('config', 'core.ignoreCase', 'true'), 'mv a A', 'ls | grep -x A'],
  ['info/exclude', (repo) => writeFiles(repo.dir, { '.git/info/exclude': 'new\n' }), 'touch new', 'test -e new'],
  [
    'core.excludesFile',
    (repo) => repo.git('config', 'core.excludesFile', join(repo.dir, 'a')),
    'touch new',
    'test -e new',
  ],
  [
    'info/attributes',
    (repo) => writeFiles(repo.dir, { '.git/info/attributes': '* text eol=crlf\n' }),
    "printf 'b\\r\\n' >new",
    'test $(cat a new | wc -c) = 7',
  ],
])("the repository's %s changes neither what is committed nor what is checked", async ([, set, script, check]) => {
  const { start, repo } = await world({
    files: { a: 'new\n' },
    config: { checks: [check] },
    agents: { coder: runs(script) },
  });
  set(repo);
  const { commit } = await approved(await start());
  expect(passesOnClone(repo, commit, { checks: [check] })).toBe(true);
});

test.for([
  ['adds an ignored file by force', 'touch a.log b.log; git add -f a.log', ['A a.log']],
  ['stops tracking a file', 'echo old >>.gitignore; git rm --cached old', ['M .gitignore', 'D old']],
  ['excludes a file for itself', 'touch a notes; echo notes >>.git/info/exclude', ['A a']],
  ['rewrites a file at once, at the same size', 'echo new >old', ['M old']],
])('the commit agrees with the `git status` of a worker that %s', async ([, script, changes]) => {
  const status = join(scratch(), 'status');
  const { start, repo } = await world({
    files: { '.gitignore': '*.log\n', old: 'old\n' },
    agents: { coder: runs(`${script}; git status --porcelain >${status}`) },
  });
  expect(changesOf(repo, await approved(await start()))).toEqual(changes);
  const seen = readFileSync(status, 'utf8').trimEnd().split('\n');
  expect(seen.map((line) => line.slice(3)).sort()).toEqual(changes.map((change) => change.slice(2)));
});

test('a copied folder keeps its links', async () => {
  const { start, repo } = await world({ config: { copy: ['modules'], checks: ['test -L modules/.bin/tool'] } });
  writeFiles(repo.dir, { 'modules/tool/main': '' });
  mkdirSync(join(repo.dir, 'modules/.bin'));
  symlinkSync('../tool/main', join(repo.dir, 'modules/.bin/tool'));
  expect(changesOf(repo, await approved(await start()))).toEqual(['A work.txt']);
});

test('checks have the tags, the base branch and CI=true', async () => {
  const checks = [
    'git describe --tags | grep ^v1.0-1-',
    'git diff --name-only main...HEAD | grep -x work.txt',
    'git rev-parse --verify origin/main',
    'test "$CI" = true',
  ];
  const { start, repo, trace } = await world({ config: { checks } });
  repo.git('tag', '--annotate', '--message', 'First', 'v1.0');
  await approved(await start());
  expect(trace()).toBe('i0 R');
});

test("no two tasks' folders share a name, and none has a space in its path", async () => {
  const { start, runs: seen } = await world({ stateRoot: join(scratch(), 'Application Support') });
  await Promise.all(['Folders', 'folders'].map(async (id) => approved(await start({ id }))));
  const folders = seen.map(({ cwd }) => cwd);
  expect(new Set(folders.map((cwd) => basename(cwd).toLowerCase())).size).toBe(4);
  expect(folders.join()).not.toMatch(/\s/);
});

test('a check can compare with main when the task began from another branch', async () => {
  const { start, repo } = await world({ config: { checks: ['git diff origin/HEAD...HEAD && git diff main...HEAD'] } });
  repo.git('switch', '--create', 'feature');
  expect((await approved(await start())).checks.status).toBe('passed');
});

test("a folder that the worker moves over another replaces that one's files", async () => {
  const { start, repo } = await world({
    files: { '.gitattributes': '* text=auto\n', 'api/index': 'one\n', 'v2/index': 'second\n' },
    agents: { coder: runs('rm -r api; mv v2 api') },
  });
  expect(changesOf(repo, await approved(await start()))).toEqual(['M api/index', 'D v2/index']);
});

const GENERATING = { files: { schema: 'date\n', generated: 'date\n' } };

test('generated code that the commit leaves out of date is checked as `setup` rewrites it', async () => {
  const config = { setup: 'cp schema generated', checks: ['grep date generated'] };
  const { start, repo } = await world({ ...GENERATING, config, agents: { coder: writes({ schema: 'day\n' }) } });
  const { commit, checks } = await held(await start(ONE_ROUND));
  expect([checks.status, passesOnClone(repo, commit, config)]).toEqual(['failed', false]);
});

test('what `setup` does to a tracked file on the base too is undone before the checks', async () => {
  const { start } = await world({
    ...GENERATING,
    config: { setup: 'date >generated', checks: ['grep -x date generated'] },
  });
  expect((await approved(await start())).checks.status).toBe('passed');
});

test("a file of `setup`'s that the worker rewrites is named, and can be committed by force", async () => {
  const { start, repo, prompts } = await world({
    config: { setup: 'test -e lock || echo made >lock' },
    agents: { coder: inTurn(runs('echo mine >lock'), runs('echo mine >lock; git add --force lock')) },
  });
  expect(changesOf(repo, await approved(await start()))).toEqual(['A lock']);
  expect(prompts('worker')[1]).toMatch(/Git ignores them[^#]*\nlock\n/);
});
