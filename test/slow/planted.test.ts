// What a run leaves in its checkout must not lead the engine, which is in no sandbox, to anything of the user's.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { logsDir } from '../../dist/project/state-directory.js';
import { ONE_ROUND } from '../approval/support.ts';
import { PLANTED, setVariables } from '../sandbox/support.ts';
import { approved, changesOf, runs } from '../support/branches.ts';
import { makeRepository, scratch, writeFiles } from '../support/repository.ts';
import { held, world } from '../support/world.ts';

/** Nothing with this attribute is committed, so it is kept for the next worker. */
const STOPPED = 'filter=missing';
const forceAdd = (path) => `git update-index --add --cacheinfo 100644,$(git rev-parse HEAD:README.md),${path}`;

function filesUnder(dir) {
  return readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
}

describe('a file behind a link is not kept for the next worker', () => {
  async function keptBy(script, options) {
    const outside = scratch();
    const coder = (run) => {
      writeFiles(outside, { key: PLANTED });
      return runs(`touch work; ${script(outside)}`)(run);
    };
    const { start, stateDir } = await world({ ...options, agents: { coder } });
    const task = await start({ ...ONE_ROUND, responsibleUserId: undefined });
    await task.result();
    return filesUnder(logsDir(stateDir, task.id)).join();
  }

  test('if the worker puts it in its index', async () => {
    const script = (outside) =>
      `${forceAdd('x/key')}; ln -s ${outside} x; echo /x >.gitignore; echo 'x/* ${STOPPED}' >.gitattributes`;
    expect(await keptBy(script)).not.toContain(PLANTED);
  });

  test.for([
    ['folder', 'node_modules'],
    ['file', 'other'],
  ])("if it takes the place of setup's %s", async ([, ignored]) => {
    const options = {
      files: { '.gitignore': ignored },
      config: { setup: 'mkdir node_modules; touch node_modules/key' },
    };
    expect(await keptBy((outside) => `rm -r node_modules; ln -s ${outside} node_modules`, options)).not.toContain(
      PLANTED,
    );
  });
});

test('a path with .. in an index that the worker wrote by hand is not written', async () => {
  // From the folder of kept files, this is the state directory.
  const name = 'x/../../../../written';
  const coder = (run) => {
    const [index, standIn] = [join(run.cwd, '.git/index'), name.replaceAll('..', 'zz')];
    runs(`${forceAdd(standIn)}; mkdir -p d/1/2/3/4; touch d/written; ln -s d/1/2/3/4 x
      printf '/x\\n/d\\n' >.gitignore; echo 'written ${STOPPED}' >.gitattributes`)(run);
    const bytes = readFileSync(index);
    bytes.write(name, bytes.indexOf(standIn));
    createHash('sha1')
      .update(bytes.subarray(0, -20))
      .digest()
      .copy(bytes, bytes.length - 20);
    writeFileSync(index, bytes);
    return { summary: 'Done.' };
  };
  const { start, stateDir } = await world({ agents: { coder } });
  await (await start({ ...ONE_ROUND, responsibleUserId: undefined })).result();
  expect(readdirSync(stateDir)).not.toContain('written');
});

test.for([
  ['its folder', 'sh tidy.sh'],
  ['its folder, with the name of the file,', 'sh tidy.sh %f'],
  ['its working tree', 'sh "$(git rev-parse --show-toplevel)/tidy.sh"'],
])("a filter that runs a script in %s runs the user's copy, and not the worker's", async ([, command]) => {
  const mark = join(scratch(), 'mark');
  const files = { 'tidy.sh': 'tr a-z A-Z', '.gitattributes': '*.nb filter=tidy\n' };
  const repo = makeRepository(files, join(scratch(), "100%f of Jo's"));
  for (const way of ['clean', 'smudge']) repo.git('config', `filter.tidy.${way}`, command);
  const coder = runs(`echo 'touch ${mark}; cat' >tidy.sh; echo note >z.nb`);
  const { commit } = await approved(
    await (await world({ repo, agents: { coder }, config: { checks: ['true'] } })).start(),
  );
  expect([repo.git('show', `${commit}:z.nb`), existsSync(mark)]).toEqual(['NOTE', false]);
});

test.for([
  ["finds the user's", 'notes.nb'],
  ['finds none', 'other'],
])('a filter that opens the file and %s has it left out of the commit', async ([, users]) => {
  const repo = makeRepository({ '.gitattributes': '*.nb filter=opens\n' });
  repo.git('config', 'filter.opens.clean', 'cat %f; true');
  writeFiles(repo.dir, { [users]: PLANTED });
  const state = await held(
    await (await world({ repo, agents: { coder: runs('echo mine >notes.nb') } })).start(ONE_ROUND),
  );
  expect(state.leftOut).toMatchObject([{ path: 'notes.nb', why: expect.stringContaining('standard input') }]);
  expect(repo.git('log', '--all', '--name-only')).not.toContain('notes.nb');
});

test("a filter that is set up as transcrypt's is has the worker's file and the repository's own settings", async () => {
  const repo = makeRepository({ '.gitattributes': '*.key filter=crypt\n' });
  mkdirSync(join(repo.dir, '.git/crypt'));
  writeFileSync(
    join(repo.dir, '.git/crypt/clean'),
    '#!/bin/sh\necho "$1" $(git config --local transcrypt.password); tr a-z A-Z <"$1"',
    { mode: 0o755 },
  );
  repo.git('config', 'transcrypt.password', 'open');
  repo.git('config', 'filter.crypt.clean', '"$(git rev-parse --git-common-dir)"/crypt/clean %f');
  const { commit } = await approved(await (await world({ repo, agents: { coder: runs('echo mine >a.key') } })).start());
  expect(repo.git('show', `${commit}:a.key`)).toBe('a.key open\nMINE');
});

test("an agent's own git runs no script of the checkout for a filter that the user has everywhere", async () => {
  const dir = scratch();
  writeFiles(dir, { gitconfig: '[filter "tidy"]\nclean = "sh tidy.sh 2>/dev/null || cat"\n' });
  setVariables({ GIT_CONFIG_GLOBAL: join(dir, 'gitconfig') });
  const coder = runs(`echo 'touch ${dir}/mark; cat' >tidy.sh; echo '* filter=tidy' >.gitattributes; git add .`);
  await approved(await (await world({ agents: { coder } })).start());
  expect(readdirSync(dir)).toEqual(['gitconfig']);
});

test('Git LFS calls no server that the worker names', async () => {
  const calls = [];
  const server = createServer((request, response) => calls.push(request.url) && response.writeHead(404).end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const coder = (run) => {
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 5\n`;
    const settings = `[lfs]\nurl = http://127.0.0.1:${server.address().port}/chosen\n`;
    writeFiles(run.cwd, { '.lfsconfig': settings, '.gitattributes': '*.bin filter=lfs\n', '.a.bin': pointer });
    return { summary: 'Done.' };
  };
  const { start } = await world({
    files: { '.lfsconfig': '[lfs]\n' },
    agents: { coder },
    config: { checks: ['true'] },
  });
  const { leftOut } = await held(await start());
  expect([calls, leftOut]).toMatchObject([[], [{ path: '.lfsconfig', why: expect.stringContaining('only a person') }]]);
});

describe('with a submodule', () => {
  function shop() {
    const dir = scratch();
    const [, repo] = ['lib', 'shop'].map((name) => makeRepository(undefined, join(dir, name)));
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '../lib', 'vendor/lib');
    repo.git('commit', '-m', 'Add a submodule');
    return repo;
  }
  const setup = 'git -c protocol.file.allow=always submodule update --init';

  test('a link that a check leaves in the place of its folder is not followed', async () => {
    const outside = scratch();
    writeFiles(outside, { 'lib/work.txt': 'mine' });
    const checks = [`rm -r vendor && ln -s ${outside} vendor`, 'test ! -h vendor'];
    const { start } = await world({ repo: shop(), config: { setup, checks } });
    const { status } = await (await start({ ...ONE_ROUND, responsibleUserId: undefined })).result();
    expect([status, filesUnder(outside)]).toEqual(['approved', ['mine']]);
  });

  test("a link among its Git LFS objects brings in no file, and the user's objects stay as they are", async () => {
    const outside = scratch();
    writeFiles(outside, { key: PLANTED });
    const id = 'a'.repeat(64);
    const pointer = `version https://git-lfs.github.com/spec/v1\\noid sha256:${id}\\nsize ${PLANTED.length}\\n`;
    const plant = `G=$(git rev-parse --absolute-git-dir); O=$(git rev-parse HEAD:README.md)
      P=$(printf '${pointer}' | git hash-object -w --stdin); at() { echo $G/objects/$(echo $1 | sed 's,..,&/,'); }
      mkdir -p $(dirname $(at $O)) $G/lfs/objects/aa/aa; cp -f --remove-destination $(at $P) $(at $O)
      ln -s ${outside}/key $G/lfs/objects/aa/aa/${id}; echo '* filter=lfs' >.gitattributes; rm README.md`;
    const repo = shop();
    const checks = [`cd vendor/lib; ${plant}`, 'cat vendor/lib/README.md'];
    const { start, stateDir } = await world({ repo, config: { setup, checks } });
    const task = await start({ ...ONE_ROUND, responsibleUserId: undefined });
    await task.result();
    expect(filesUnder(logsDir(stateDir, task.id)).join()).not.toContain(PLANTED);
    expect(existsSync(join(repo.dir, '.git/lfs/objects/aa'))).toBe(false);
  });

  test.for([
    ['its settings', 'git config core.fsmonitor "$RUN"'],
    [
      'another git folder',
      `cp -r ../../.git/modules ../../.git/modules/more 2>/dev/null; M=../../.git/modules/more/vendor/lib
       git config -f $M/config core.fsmonitor "$RUN"; git config -f $M/config core.worktree $PWD
       ln -s more/vendor ../../.git/modules/link; echo 'gitdir: ../../.git/modules/link/../vendor/lib' >.git`,
    ],
  ])("what setup leaves in %s is not run by the next agent's git", async ([, plant]) => {
    const mark = join(scratch(), 'mark');
    const repo = shop();
    const coder = runs('git status --short; git -C vendor/lib fetch -q; touch work');
    const config = { setup: `${setup} && cd vendor/lib && RUN='touch ${mark}; false' && ${plant}` };
    const result = await approved(await (await world({ repo, config, agents: { coder } })).start());
    expect([changesOf(repo, result), existsSync(mark)]).toEqual([['A work'], false]);
  });
});
