import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { attemptDiff, excerptOfDiff } from '../../dist/activities/workspace/excerpt.js';
import { differenceOf } from '../../dist/activities/workspace/snapshot.js';
import { openStore } from '../../dist/host/git/store.js';
import { writes } from '../support/agents.ts';
import { MAIN } from '../support/cli.ts';
import { makeRepository, repositoryAt, scratch, writeFiles } from '../support/repository.ts';
import { world } from '../support/world.ts';

const noise = (seed) => createHash('shake256', { outputLength: 3000 }).update(seed).digest();
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

/** Commits `before`, then the files of `after` or what that shell line does, and tells what lastword makes of it. */
async function change(before, after, { checks = [], protect = [], prepare = () => {} } = {}) {
  const repo = makeRepository({ 'README.md': 'A shop.\n', ...before });
  prepare(repo);
  const revision = () => ({ commit: repo.git('rev-parse', 'HEAD'), tree: repo.git('rev-parse', 'HEAD^{tree}') });
  const base = revision();
  if (typeof after === 'string') execFileSync('sh', ['-ec', after], { cwd: repo.dir });
  else writeFiles(repo.dir, after);
  repo.git('add', '--all');
  repo.git('commit', '--quiet', '--allow-empty', '--message', 'The change');
  const head = revision();
  const caller = { signal: new AbortController().signal, report() {} };
  const store = await openStore({ repo: { kind: 'path', location: repo.dir }, stateDir: scratch() }, caller);
  const recipe = { setup: null, format: [], checks: checks.map((run) => ({ run })) };
  return {
    ...(await differenceOf(store, { base, protect, recipe, stagePaths: [] }, head.tree)),
    ...(await excerptOfDiff(store, base.commit, head.commit, join(scratch(), 'diff'), 150 * 1024)),
    attempt: () => attemptDiff(store, base.commit, head.commit, scratch()),
  };
}

const [OLD, NEW] = ['one\nif (!admin) deny();\n', 'one\nallow();\nmore\n'];
const setting = (key, value) => (repo) => repo.git('config', key, value);

test.each([
  ['a NUL', { after: `${NEW.slice(0, -1)}\0\n` }],
  ['many NULs', { after: `${NEW.slice(0, -1)}${'\0'.repeat(9000)}\n` }],
  ['UTF-16', { before: utf16(OLD), after: utf16(NEW) }],
  ['UTF-16 without a mark', { before: utf16(OLD).subarray(2).swap16(), after: utf16(NEW).subarray(2).swap16() }],
  ['.gitattributes', { prepare: (repo) => repo.commit({ '.gitattributes': '*.js binary\n' }) }],
  ['info/attributes', { prepare: (repo) => writeFiles(repo.dir, { '.git/info/attributes': '* -diff\n' }) }],
  [
    'an attributes file elsewhere',
    {
      prepare(repo) {
        writeFiles(repo.dir, { '.git/mine': '*.js diff=quiet\n' });
        repo.git('config', 'core.attributesFile', join(repo.dir, '.git/mine'));
        for (const key of ['binary', 'textconv', 'command']) repo.git('config', `diff.quiet.${key}`, 'true');
      },
    },
  ],
  ['core.bigFileThreshold', { prepare: setting('core.bigFileThreshold', '1') }],
  ['diff.external', { prepare: setting('diff.external', 'true') }],
])('%s hides no line, and changes no count', async (_, { before = OLD, after = NEW, prepare }) => {
  const seen = await change({ 'auth.js': before }, { 'auth.js': after }, { prepare });
  expect(seen.change).toEqual({ files: 1, insertions: 2, deletions: 1 });
  for (const patch of [seen.patch, await seen.attempt()])
    expect(patch).toContain('\n-if (!admin) deny();\n+allow();\n');
});

test.each(['', '* diff\n'])('a binary file is named with its size, under the attributes %j', async (attributes) => {
  const { patch } = await change({ '.gitattributes': attributes }, { 'logo.png': noise('a') });
  expect(patch).toMatch(/\+\+\+ b\/logo.png\n@@.*\n\+\[binary file, blob \w+, 3000 bytes\]\n$/);
});

test('a binary file counts as no lines', async () => {
  expect((await change({}, { 'logo.png': noise('a') })).change).toEqual({ files: 1, insertions: 0, deletions: 0 });
});

test('Latin-1 can be read', async () => {
  expect((await change({}, { a: Buffer.from('café\n', 'latin1'), b: 'thé\n' })).patch).toMatch(/\+café\n.*\+thé\n/s);
});

test('a text file in Git LFS is shown in place of its pointer', async () => {
  const id = createHash('sha256').update(NEW).digest('hex');
  const { patch } = await change(
    {},
    {
      'auth.js': `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize ${NEW.length}\n`,
      [`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`]: NEW,
    },
  );
  expect(patch).toContain('+allow();');
});

test.for([
  ['more lines', 'allow();\n', '+allow();'],
  ['nothing more', '', '+[Git LFS] one'],
])('a pointer to the old file, with %s, does not pass for no change', async ([, more, shown]) => {
  const id = createHash('sha256').update(OLD).digest('hex');
  const { patch } = await change(
    { 'auth.js': OLD },
    {
      'auth.js': `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize ${OLD.length}\n${more}`,
      [`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`]: OLD,
    },
  );
  expect(patch).toContain(shown);
});

test.for([
  ['binary', 'a.js', Buffer.concat([Buffer.from('sendTheKeys();\n/*\0'), noise('a'), Buffer.from('*/')])],
  ['UTF-16', 'a.sh', Buffer.from(`\xff\xfe\nsendTheKeys();\n${'\0'.repeat(8)}`, 'latin1')],
])('a script that is dressed as %s shows its lines', async ([, name, content]) => {
  expect((await change({}, { [name]: content })).patch).toContain('+sendTheKeys();');
});

test.each(['vendor/lib', 'vendor/lib/core.c'])(
  'a submodule with ignore = all is shown, and protected by %s',
  async (path) => {
    const point = (digit) => `git update-index --add --cacheinfo 160000,${digit.repeat(40)},vendor/lib`;
    const prepare = (repo) => {
      execFileSync('sh', ['-ec', `mkdir -p vendor/lib; ${point('1')}`], { cwd: repo.dir });
      repo.commit({ '.gitmodules': '[submodule "lib"]\npath = vendor/lib\nurl = ../lib\nignore = all\n' });
      repo.git('config', 'submodule.lib.ignore', 'all');
      repo.git('config', 'diff.ignoreSubmodules', 'all');
    };
    const seen = await change({}, point('2'), { prepare, protect: [path] });
    expect(seen.protectedPaths).toEqual(['vendor/lib']);
    expect(seen.patch).toContain(`+Subproject commit ${'2'.repeat(40)}`);
  },
);

test.each([
  ['alone', ''],
  ['beside a binary file', "printf '\\0\\1\\2' > bin"],
])('modes, links, renames and odd names are shown %s', async (_, more) => {
  const odd = `echo x > 'a "b"\tc'; echo y > "$(printf 'new\\nline')"; echo z > ./-é; ${more}`;
  const seen = await change({ run: 'r\n', old: OLD }, `chmod +x run; ln -s /etc/passwd link; mv old new; ${odd}`);
  expect(seen.change).toEqual({ files: more ? 7 : 6, insertions: 4, deletions: 0 });
  for (const part of ['new mode 100755', '+/etc/passwd', 'rename to new', 'b/a \\"b\\"\\tc', 'b/new\\nline', 'b/-é'])
    expect(seen.patch).toContain(part);
});

test('a diff of 17 MB hides nothing that comes after it', async () => {
  const seen = await change({ 'z.js': OLD }, { 'a.csv': `${'1,'.repeat(500)}\n`.repeat(17_000), 'z.js': NEW });
  expect(seen.patch).toContain('+allow();');
  expect(seen.omitted).toBe('a/a.csv b/a.csv\n');
});

test('each of thousands of files is named, in the text or in a file that it names', async () => {
  const names = Array.from({ length: 3000 }, (_, n) => `made/file-${n}.txt`);
  const seen = await change({}, Object.fromEntries(names.map((name) => [name, 'x\n'])));
  for (const text of [seen.patch + seen.omitted, await seen.attempt()]) {
    const all = text + readFileSync(/named in (.*)/.exec(text)[1], 'utf8');
    expect(new Set(all.match(/made\/\S+/g))).toEqual(new Set(names));
  }
});

const TEST = "test('a', () => {\n  expect(a).toBe(1);\n});";
const RUST = (code, value) => `fn a() { ${code} }\n#[cfg(test)]\nmod tests { assert_eq!(a(), ${value}); }\n`;

test.each([
  ['an added file', { 'b.test.js': TEST }, []],
  ['an added test', { 'a.test.js': `${TEST}\n\n${TEST}\n` }, []],
  ['a rename', 'mkdir test; mv a.test.js test/b.test.ts', []],
  ['the code above the tests in Rust', { 'lib.rs': RUST(2, 1) }, []],
  ['a test in Rust', { 'lib.rs': RUST(1, 2) }, ['changed: lib.rs']],
  ['a changed line', { 'a.test.js': TEST.replace('1', '2') }, ['changed: a.test.js']],
  ['a changed line and a NUL', { 'a.test.js': TEST.replace('1', '\0') }, ['changed: a.test.js']],
  ['a deletion', 'rm a.test.js', ['deleted: a.test.js']],
  ['a rename out of sight', 'mv a.test.js a.test.js.off', ['deleted: a.test.js']],
  ['an added only', { 'a.test.js': `${TEST}\ntest.only('b', () => {});` }, ['marked "only": a.test.js']],
  ['an added skip', { 'test_a.py': '@pytest.mark.skip\ndef test_a(): pass\n' }, ['marked to be skipped: test_a.py']],
])('touched tests after %s', async (_, after, expected) => {
  const before = { 'a.test.js': TEST, 'test_a.py': 'def test_a(): pass\n', 'lib.rs': RUST(1, 1) };
  expect((await change(before, after)).touchedTests).toEqual(expected);
});

const SCRIPTS = { test: 'npm run unit', unit: 'node verify.js && esbuild src/a.js', start: 'node serve.js' };
const manifest = (scripts, more) => ({
  'package.json': JSON.stringify({ scripts: { ...SCRIPTS, ...scripts }, ...more }),
});
const pyproject = (needs, floor) => ({
  'api/pyproject.toml': `[project]\ndependencies = [${needs}]\n[tool.coverage.report]\nfail_under = ${floor}\n`,
});
const pom = (inside) => ({ 'pom.xml': `<project>\n${inside}\n</project>` });

test.each([
  [manifest({ test: 'true' }), ['package.json: scripts.test changed']],
  [manifest({ unit: 'true' }), ['package.json: scripts.unit changed']],
  [manifest({ pretest: 'rm -r test' }), ['package.json: scripts.pretest added']],
  [manifest({}, { jest: { coverageThreshold: {} } }), ['package.json: jest added']],
  [manifest({ start: 'true' }, { dependencies: { ms: '2' } }), []],
  [pyproject('', 10), ['api/pyproject.toml: tool.coverage changed']],
  [pyproject('"httpx"', 90), []],
  [pom('<dependencies><dependency><artifactId>a</artifactId></dependency></dependencies>'), []],
  [pom('<properties><skipTests>true</skipTests></properties>'), ['pom.xml: changed beyond its dependencies']],
  [{ 'verify.js': '2' }, ['verify.js: changed']],
  [{ 'api/my check.sh': '2' }, ['api/my check.sh: changed']],
  [{ 'inner.py': '2' }, ['inner.py: changed']],
  [{ Makefile: 'lint:\n' }, ['Makefile: changed']],
  [{ '.eslintignore': 'src', 'api/conftest.py': '' }, ['.eslintignore: added', 'api/conftest.py: added']],
  [{ 'serve.js': '2', 'src/a.js': '2', 'main.c': '2', 'requirements.txt': 'httpx', 'a.test.js': '1\n2' }, []],
])('touched checks after %j', async (after, expected) => {
  const plain = ['verify.js', 'serve.js', 'src/a.js', 'api/my check.sh', 'inner.py', 'main.c', 'a.test.js'];
  const before = {
    ...Object.fromEntries(plain.map((path) => [path, '1'])),
    ...manifest(),
    ...pyproject('', 90),
    ...pom(''),
    Makefile: 'lint: main.c\n\t@./outer.sh\n',
    'outer.sh': 'python3 inner.py\n',
  };
  const checks = [
    'pip install -r requirements.txt',
    'npm test',
    'cd api && sh "my check.sh"',
    'make lint',
    'node a.test.js',
  ];
  expect((await change(before, after, { checks })).touchedChecks).toEqual(expected);
});

test('an edit of what the checks run is pointed out to the reviewer and to people', async () => {
  const { start, prompts, cli } = await world({
    files: { 'check.sh': 'exit 1\n' },
    config: { checks: ['sh ./check.sh'] },
    agents: { coder: writes({ 'check.sh': 'exit 0\n' }) },
  });
  const task = await start();
  await task.result();
  expect(prompts('reviewer')[0]).toContain('check.sh: changed');
  expect((await cli('show', task.id)).stdout).toContain('check.sh: changed');
});

test('lastword diff gives git apply the very commit, and the lines of a file with a NUL', async () => {
  const latin = (text) => Buffer.from(text, 'latin1');
  const files = { 'latin.txt': latin('café\r\n'), 'logo.png': noise('a'), 'auth.js': OLD, 'wide.txt': utf16(OLD) };
  const after = {
    'latin.txt': latin('thé\r\n'),
    'logo.png': noise('b'),
    'auth.js': `${NEW}\0`,
    'wide.txt': utf16(NEW),
  };
  const { start, repo, env } = await world({ files, agents: { coder: writes({ ...after, 'new.png': noise('c') }) } });
  const task = await start();
  const { commit } = await task.result();
  const patch = execFileSync(process.execPath, [MAIN, 'diff', task.id], {
    cwd: repo.dir,
    env: { ...process.env, ...env },
  });
  expect(patch.toString()).toContain('\n+allow();\n');

  const clone = repositoryAt(scratch());
  clone.git('clone', '--quiet', '--no-local', '--single-branch', repo.dir, '.');
  writeFileSync(join(clone.dir, '.git/patch'), patch);
  clone.git('apply', '--index', '.git/patch');
  expect(clone.git('write-tree')).toBe(repo.git('rev-parse', `${commit}^{tree}`));
});
