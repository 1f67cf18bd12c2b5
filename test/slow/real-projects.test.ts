import { execFile } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, inject, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { runCli } from '../support/cli.ts';
import { makeRepository, scratch, writeFiles } from '../support/repository.ts';
import { TOOLS } from '../support/tools.ts';

// Projects made by their own tools and configured by `init`, with nothing scripted but the agents. It runs as any user.

/** In place of PyPI: wheels of what is installed beside this Python, in a folder of the project. */
const MAKE_WHEELS = `
import importlib.metadata as metadata, os, zipfile
os.mkdir('wheels')
for name in 'pytest pluggy iniconfig packaging pygments colorama flit_core'.split():
    found = metadata.distribution(name)
    with zipfile.ZipFile(f'wheels/{name}-{found.version}-py3-none-any.whl', 'w') as wheel:
        for file in found.files:
            if '..' not in file.parts and file.suffix != '.pyc' and file.name != 'direct_url.json' and file.locate().exists():
                wheel.write(file.locate(), str(file))
`;
const PYTHON_FILES = {
  'src/shop/__init__.py': 'def total(prices):\n    return sum(prices)\n',
  'tests/test_total.py': 'from shop import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n',
};
const PYTHON_WORK = {
  // It works in the worker's folder, and `.gitignore` keeps it out of the commit.
  wrong: `mkdir src/shop/build; echo 'RATE = 2' > src/shop/build/tax.py
    echo 'from shop.build.tax import RATE' >> src/shop/__init__.py`,
  right: `echo 'RATE = 2' > src/shop/tax.py; sed -i.bak 's/build.tax/tax/' src/shop/__init__.py; rm src/shop/*.bak`,
  failure: /No module named 'shop.build/,
};

const PROJECTS = {
  'an npm package with a build step, ESLint and Jest': {
    make: `npm init --yes
      npm install --save-dev --no-audit --no-fund esbuild@0.25 eslint@9 jest@29
      npm pkg set scripts.test=jest scripts.lint='eslint src' \\
        scripts.build='esbuild src/index.js --bundle --platform=node --outdir=dist'`,
    files: {
      '.gitignore': 'node_modules\ndist\n',
      'eslint.config.js': "module.exports = [{ rules: { 'no-unused-vars': 'error' } }];\n",
      'src/index.js': 'exports.delay = () => 60000;\n',
      'delay.test.js': "test('a minute', () => expect(require('./dist').delay()).toBe(60000));\n",
    },
    // The dependency is installed in the worker's folder, and missing from the manifest.
    wrong: `npm install --no-save --no-audit --no-fund pretty-ms@7
      echo "exports.pretty = require('pretty-ms');" >> src/index.js; npm run build`,
    right: 'npm install --no-audit --no-fund pretty-ms@7',
    failure: /Could not resolve "pretty-ms"/,
    byHand: 'npm ci --no-audit && npm run build && npm run lint && npm test',
  },
  'a Go module': {
    make: 'go mod init example.com/shop',
    files: {
      'shop.go': 'package shop\n\nfunc Total() int { return 3 }\n',
      'shop_test.go':
        'package shop\n\nimport "testing"\n\nfunc TestTotal(t *testing.T) {\n\tif Total() != 3 {\n\t\tt.Fatal("wrong total")\n\t}\n}\n',
    },
    wrong: `printf 'package shop\\n\\nfunc Total() int { return 1 + 1 }\\n' > shop.go`,
    right: `printf 'package shop\\n\\nfunc Total() int { return 1 + 2 }\\n' > shop.go; go test ./...`,
    // Each checkout compiles the standard library anew, and these make that quicker.
    env: { GOFLAGS: "-vet=off '-gcflags=all=-N -l' -ldflags=-w" },
    failure: /wrong total/,
    byHand: 'go test ./...',
  },
  'a Python package made with uv': {
    make: `python3 -c "${MAKE_WHEELS}"
      uv init --package --name shop --no-pin-python
      printf '[tool.uv]\\nno-index = true\\nfind-links = ["wheels"]\\n' >> pyproject.toml
      uv add --dev pytest`,
    files: { ...PYTHON_FILES, '.gitignore': '.venv\n__pycache__\nbuild\n' },
    ...PYTHON_WORK,
    byHand: 'uv run --locked pytest',
  },
  'a Python package for pip': {
    make: `python3 -c "${MAKE_WHEELS}"`,
    files: {
      ...PYTHON_FILES,
      '.gitignore': '.venv\n__pycache__\nbuild\n',
      'pyproject.toml': `project = { name = "shop", version = "1", description = "", optional-dependencies.test = ["pytest"] }
        build-system = { requires = ["flit_core"], build-backend = "flit_core.buildapi" }`,
    },
    env: { PIP_NO_INDEX: '1', PIP_FIND_LINKS: 'wheels' },
    ...PYTHON_WORK,
    byHand: "python3 -m venv .venv && .venv/bin/pip install '.[test]' && .venv/bin/pytest",
  },
};

test.for(Object.keys(PROJECTS))(
  '%s is sent back when wrong, and approved when right',
  { timeout: 900_000 },
  async (name) => {
    const { make, files, wrong, right, failure, byHand, env: own } = PROJECTS[name];
    expect(existsSync(join(TOOLS, 'bin/go')), 'Run test/install-tools.sh first').toBe(true);
    const env = {
      ...own,
      PATH: `${join(TOOLS, 'bin')}:${process.env.PATH}`,
      LASTWORD_STATE_DIR: scratch(),
      TEMPORAL_CLI_PATH: inject('temporal').cli,
    };
    const sh = (line, cwd) => promisify(execFile)('sh', ['-ec', line], { cwd, env: { ...process.env, ...env } });
    const repo = makeRepository({});
    const cli = (...args) => runCli(args, { cwd: repo.dir, env });
    await sh(make, repo.dir);
    writeFiles(repo.dir, files);
    repo.git('config', 'user.email', 'me@example.com');
    repo.git('add', '--all');
    repo.git('commit', '--quiet', '--message', 'Begin');

    expect(await cli('init')).toMatchObject({ code: 0 });
    onTestFinished(() => cli('down'));
    const path = join(repo.dir, 'lastword.yaml');
    const agents = {
      coder: { command: ['sh', '-ec', `if [ $LASTWORD_ROUND = 0 ]; then ${wrong}; else ${right}; fi >&2`] },
      critic: { command: ['echo', '{"verdict":"approved","summary":"Good."}'] },
    };
    const policy = { worker: 'coder', stages: [{ name: 'review', reviewers: ['critic'] }], maxReviewRounds: 2 };
    writeFileSync(path, stringify({ ...parse(readFileSync(path, 'utf8')), agents, policy }));

    const check = await cli('check');
    expect(check.code, check.stdout + check.stderr).toBe(0);
    const run = await cli('run', 'Add to the shop', '--id', 'real', '--json');
    expect(run.json().status, run.stderr).toBe('approved');

    const events = (await cli('events', 'real', '--json')).stdout
      .trim()
      .split('\n')
      .flatMap((line) => JSON.parse(line));
    const commits = events.filter(({ type }) => type === 'commit').map(({ commit }) => commit);
    expect(commits).toEqual([expect.any(String), run.json().commit]);
    expect((await cli('logs', 'real')).stdout).toMatch(failure);

    const inClone = (commit) =>
      sh(`git clone --quiet '${repo.dir}' .; git checkout --quiet ${commit}; ${byHand}`, scratch());
    const refused = await inClone(commits[0]).then(
      () => 'It passed.',
      ({ stdout, stderr }) => stdout + stderr,
    );
    expect(refused).toMatch(failure);
    await inClone(commits[1]);
  },
);
