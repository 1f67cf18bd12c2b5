import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { readConfig } from '../../dist/project/config/read.js';
import { runCli } from '../support/cli.ts';
import { makeRepository, scratch } from '../support/repository.ts';

const manifest = (scripts, more) => JSON.stringify({ scripts, ...more });
const VENV = 'python3 -m venv .venv && .venv/bin/pip install';
const workflow = (...lines) => ({
  '.github/workflows/ci.yml': `on: [push]\njobs:\n  a:\n    steps:\n${lines.map((run) => `      - run: ${run}\n`).join('')}`,
});

/** The lines of the configuration that `init` writes for these files, as lastword reads them back. */
async function written(files) {
  const { dir } = makeRepository(files);
  expect(await runCli(['init'], { cwd: dir })).toMatchObject({ code: 0 });
  const { setup, format, checks, cache } = readConfig(join(dir, 'lastword.yaml'));
  return { setup: setup?.run, format: format.map(({ run }) => run), checks: checks.map(({ run }) => run), cache };
}

test.for([
  ['nothing', {}, { setup: undefined, checks: [] }],
  [
    'npm',
    { 'package.json': `\ufeff${manifest({ test: 'x', 'type-check': 'x', build: 'x' })}`, 'package-lock.json': '{}' },
    { setup: 'npm ci', checks: ['npm run build', 'npm run type-check', 'npm run test'] },
  ],
  [
    'a package without tests',
    { 'package.json': manifest({ test: 'echo "Error: no test specified" && exit 1' }) },
    { setup: undefined, checks: [] },
  ],
  [
    'a linter that fixes',
    { 'package.json': manifest({ lint: 'eslint src --fix', format: 'prettier --write .' }) },
    { format: ['npm run lint'], checks: ['npm run lint'] },
  ],
  [
    'pnpm workspaces',
    {
      'package.json': manifest({ lint: 'x' }),
      'pnpm-lock.yaml': '',
      'pnpm-workspace.yaml': 'packages: ["apps/*"]',
      'apps/web/package.json': manifest({ test: 'x', lint: 'x' }),
    },
    { setup: 'pnpm install --frozen-lockfile', checks: ['pnpm run lint', 'pnpm --recursive run test'] },
  ],
  [
    'Yarn 4 workspaces',
    {
      'package.json': manifest({}, { packageManager: 'yarn@4.5.0', workspaces: ['packages/*'] }),
      'yarn.lock': '',
      'packages/a/package.json': manifest({ test: 'x' }),
    },
    { setup: 'yarn install --immutable', checks: ['yarn workspaces foreach --all --topological-dev run test'] },
  ],
  [
    'Poetry',
    { 'pyproject.toml': '[tool.poetry.group.dev.dependencies]\r\npytest = "^8"\r\n', 'poetry.lock': '' },
    { setup: 'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install', checks: ['poetry run pytest'] },
  ],
  [
    'uv with ruff and mypy',
    { 'pyproject.toml': '[dependency-groups]\ndev = ["pytest>=8", "mypy"]\n[tool.ruff]\n', 'uv.lock': '' },
    {
      setup: 'uv sync --locked && uv pip install ruff',
      checks: ['uv run mypy .', 'uv run ruff check .', 'uv run pytest'],
    },
  ],
  [
    'pyproject.toml with pytest',
    { 'pyproject.toml': '[project]\nname = "shop"\noptional-dependencies.test = ["pytest"]\n' },
    { setup: `${VENV} -e '.[test]'`, checks: ['.venv/bin/python -m pytest'] },
  ],
  [
    'tox',
    { 'tox.ini': '[testenv]\ndeps = pytest\ncommands = pytest\n' },
    {
      setup: `${VENV} tox && .venv/bin/python -m tox -e py --notest`,
      checks: ['.venv/bin/python -m tox -e py --skip-pkg-install'],
    },
  ],
  [
    'Go modules',
    { 'go.mod': 'module shop\n', 'my tool/go.mod': 'module tool\n', 'examples/a/go.mod': 'module a\n' },
    {
      setup: "go mod download && (cd 'my tool' && go mod download)",
      checks: ['go test ./...', "cd 'my tool' && go test ./..."],
    },
  ],
  [
    'a Rust workspace beside a package.json',
    { 'Cargo.toml': '[workspace]\n', 'crates/a/Cargo.toml': '', 'package.json': manifest({ test: 'x' }) },
    { setup: 'cargo fetch', checks: ['npm run test', 'cargo test --workspace'], cache: [] },
  ],
  [
    'Gradle',
    { 'settings.gradle.kts': '', gradlew: '', 'app/build.gradle.kts': '' },
    { checks: ['./gradlew --no-daemon --offline test'] },
  ],
  ['Maven', { 'pom.xml': '', 'core/pom.xml': '' }, { checks: ['mvn --batch-mode --offline test'] }],
  [
    'backend beside frontend',
    {
      'backend/requirements.txt': 'pytest==8.0\n',
      'frontend/package.json': manifest({ test: 'x' }),
      'frontend/package-lock.json': '{}',
    },
    {
      setup: `(cd frontend && npm ci) && (cd backend && ${VENV} -r requirements.txt)`,
      checks: ['cd frontend && npm run test', 'cd backend && .venv/bin/python -m pytest'],
    },
  ],
  ['a Makefile in Latin-1', { Makefile: Buffer.from('# café\ntest:\n', 'latin1') }, { checks: ['make test'] }],
  ['a Makefile', { Makefile: 'test := x\nlint check: all\n\t./run\n' }, { checks: ['make lint', 'make check'] }],
  [
    'a Makefile that runs the tests of Go',
    { 'go.mod': '', Makefile: 'test: unit\n\nunit:\n\tgo test -race ./...\nlint:\n\tdocker run lint\n' },
    { setup: 'go mod download', checks: ['make test'] },
  ],
  [
    'only CI',
    workflow('sudo apt-get install bats', './scripts/test.sh --all', 'lint ${{ matrix.a }}', './deploy.sh test'),
    { checks: ['./scripts/test.sh --all'] },
  ],
  [
    'Rust, with clippy in CI',
    { 'Cargo.toml': '', ...workflow('cargo fmt --check', 'cargo clippy -- -D warnings') },
    { format: ['cargo fmt --all'], checks: ['cargo clippy -- -D warnings', 'cargo test'] },
  ],
])('init writes a configuration that fits: %s', async ([, files, expected]) => {
  expect(await written(files)).toMatchObject(expected);
});

test('init offers the other lines of CI, and then lastword check', async () => {
  const { dir } = makeRepository({
    'package.json': manifest({ test: 'x' }),
    ...workflow('npm test', 'npm run test:e2e'),
  });
  const { stdout } = await runCli(['init'], { cwd: dir });
  expect(readFileSync(join(dir, 'lastword.yaml'), 'utf8').match(/# - .*/g)).toEqual(['# - npm run test:e2e']);
  expect(stdout).toMatch(/lastword check\n$/);
});

test('init names a file of CI that it cannot read', async () => {
  const { dir } = makeRepository({ '.gitlab-ci.yml': 'a:\n\tscript: make' });
  expect((await runCli(['init'], { cwd: dir })).stdout).toContain('.gitlab-ci.yml is not valid YAML');
});

test('init says when no agent is installed', async () => {
  const bin = scratch();
  symlinkSync(which.sync('git'), join(bin, 'git'));
  const { stdout } = await runCli(['init'], { cwd: makeRepository().dir, env: { PATH: bin } });
  expect(stdout).toMatch(/agents: +neither claude nor codex is installed/);
});

test('init writes at the root, and never twice', async () => {
  const { dir } = makeRepository({ 'src/a': 'a' });
  await runCli(['init'], { cwd: join(dir, 'src') });
  const first = readFileSync(join(dir, 'lastword.yaml'), 'utf8');
  expect(await runCli(['init'], { cwd: dir })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already exists'),
  });
  expect(readFileSync(join(dir, 'lastword.yaml'), 'utf8')).toBe(first);
});

test('init says why it cannot', async () => {
  const plain = scratch();
  mkdirSync(join(plain, '.git'));
  expect((await runCli(['init'], { cwd: plain })).stderr).toContain('is not a git repository');
  const { dir } = makeRepository({ 'package.json': '{' });
  expect((await runCli(['init'], { cwd: dir })).stderr).toContain('error: package.json: ');
});
