import { quote } from 'shell-quote';
import { parse as parseToml } from 'smol-toml';
import { checksOf, type Ecosystem, type Steps } from './ecosystem.js';
import type { Folder } from './folder.js';

interface PyProject {
  project: { 'optional-dependencies'?: object };
  'build-system': object;
  'dependency-groups': object;
  tool: { uv?: { workspace?: object }; poetry?: object; pdm?: object; mypy?: { files?: unknown } };
}

/** How a project's environment is made, and used. Each keeps it in the checkout, so that no run sees another's. */
interface Manager {
  setup: string[];
  /** Installs a tool that the project uses and does not list. */
  add: string;
  run: string;
  prefix?: string;
}

const FOR_DEVELOPMENT = /^(dev|develop|development|tests?|testing|lint|linting|typing|types)$/;
const REQUIREMENTS =
  /^((dev|test)[-_]requirements|requirements([-_](dev|tests?|lint))?|requirements\/(base|dev|tests?))\.txt$/;
const LOCKS = ['uv.lock', 'poetry.lock', 'pdm.lock', 'Pipfile'];
const SETTINGS_OF = {
  pytest: ['pytest.ini', 'conftest.py', 'tests/conftest.py'],
  ruff: ['ruff.toml', '.ruff.toml'],
  mypy: ['mypy.ini', '.mypy.ini'],
  flake8: ['.flake8'],
};

function managerOf(folder: Folder, pyproject: Partial<PyProject>): Manager {
  const { tool = {}, project } = pyproject;
  const forDevelopment = (table = {}): string[] => Object.keys(table).filter((name) => FOR_DEVELOPMENT.test(name));
  const extras = forDevelopment(project?.['optional-dependencies']);
  const groups = forDevelopment(pyproject['dependency-groups']);
  const each = (option: string, names: string[]): string => names.map((name) => ` ${option} ${name}`).join('');

  if (folder.has('uv.lock') || tool.uv) {
    const scope = `${folder.has('uv.lock') ? ' --locked' : ''}${tool.uv?.workspace ? ' --all-packages' : ''}`;
    const otherGroups = groups.filter((name) => name !== 'dev');
    const more = each('--extra', extras) + each('--group', otherGroups);
    return { setup: [`uv sync${scope}${more}`], add: 'uv pip install', run: 'uv run ' };
  }
  if (folder.has('poetry.lock') || tool.poetry) {
    const setup = [`POETRY_VIRTUALENVS_IN_PROJECT=true poetry install${each('--extras', extras)}`];
    return { setup, add: 'poetry run pip install', run: 'poetry run ' };
  }
  if (folder.has('pdm.lock'))
    return {
      setup: ['pdm install'],
      add: 'pdm run python -m ensurepip && pdm run python -m pip install',
      run: 'pdm run ',
    };
  if (folder.has('Pipfile'))
    return {
      setup: ['PIPENV_VENV_IN_PROJECT=1 pipenv install --dev'],
      add: 'pipenv run pip install',
      run: 'pipenv run ',
    };

  const add = '.venv/bin/pip install';
  const isPackage = project || pyproject['build-system'] || folder.has('setup.py');
  const itself = isPackage ? ` -e ${extras.length > 0 ? `'.[${extras.join(',')}]'` : '.'}` : '';
  const wanted = itself + each('-r', folder.matching(REQUIREMENTS)) + each('--group', groups);
  return {
    // The pip of a new environment may be too old for groups.
    setup: [
      'python3 -m venv .venv',
      ...(groups.length > 0 ? [`${add} --upgrade pip`] : []),
      ...(wanted ? [add + wanted] : []),
    ],
    add,
    run: '.venv/bin/python -m ',
    prefix: '. .venv/bin/activate && ',
  };
}

function steps(folder: Folder, ci: string): Steps {
  const pyproject = folder.parsed<PyProject>('pyproject.toml', parseToml);
  const { setup, add, run, prefix = run } = managerOf(folder, pyproject);
  const textOf = (names: string[]): string =>
    names.map((name) => folder.text(name).replace(/^\s*#.*/gm, '')).join('\n');
  const manifests = textOf(['pyproject.toml', 'Pipfile', ...folder.matching(REQUIREMENTS)]);
  const settings = `${manifests}\n${textOf(['setup.cfg', 'setup.py', 'tox.ini'])}`;
  const isListed = (tool: string): boolean => new RegExp(`(^|["'])${tool}(?![\\w.-])`, 'im').test(manifests);
  const uses = (tool: keyof typeof SETTINGS_OF): boolean =>
    folder.has(...SETTINGS_OF[tool]) || isListed(tool) || new RegExp(`^\\[(tool[.:])?${tool}\\b`, 'm').test(settings);

  const inTox = (folder.has('tox.toml') || /^\[(tox|testenv|tool\.tox)\b/m.test(settings)) && !isListed('pytest');
  const test = inTox ? 'tox -e py --skip-pkg-install' : testCommand(folder, uses('pytest'));
  const sources = pyproject.tool?.mypy?.files ? '' : folder.matching(/^src\//).length > 0 ? ' src' : ' .';
  const formats = uses('ruff') && /\bruff format\b/.test(ci);
  const checks = checksOf({
    types: uses('mypy') && `mypy${sources}`,
    style: formats && 'ruff format --check .',
    lint: uses('ruff') ? 'ruff check .' : uses('flake8') && 'flake8 --extend-exclude .venv,.tox',
    test,
  });
  const tools = checks.flatMap((check) => /^(mypy|ruff|flake8|pytest|tox)\b/.exec(check.run)?.[0] ?? []);
  const unlisted = [...new Set(tools)].filter((tool) => !isListed(tool));
  const line = (command: string): string =>
    `${run}${run.endsWith('-m ') ? command.replace(/^python -m /, '') : command}`;
  return {
    setup: [
      ...setup,
      ...(unlisted.length > 0 ? [`${add} ${unlisted.join(' ')}`] : []),
      ...(inTox ? [line('tox -e py --notest')] : []),
    ],
    checks: checks.map((check) => ({ ...check, run: line(check.run) })),
    format: formats ? [line('ruff format .')] : [],
    prefix,
  };
}

function testCommand(folder: Folder, usesPytest: boolean): string | undefined {
  if (usesPytest) return 'pytest';
  if (folder.has('manage.py')) return 'python -m manage test';
  const [first] = folder.matching(/(^|\/)(test_[^/]*|[^/]*_test)\.py$/);
  if (!first) return undefined;
  // It finds only its own kind of test, where pytest finds both.
  if (!/\bunittest\.TestCase|\(TestCase\)/.test(folder.text(first))) return 'pytest';
  const [top = '', ...below] = first.split('/');
  return `python -m unittest discover${below.length > 0 && !folder.has(`${top}/__init__.py`) ? ` -s ${quote([top])}` : ''}`;
}

export const python: Ecosystem = {
  manifest: /^(pyproject\.toml|setup\.(py|cfg)|Pipfile|uv\.lock|(tox|pytest)\.ini|requirements([-_]dev)?\.txt)$/,
  tools: /\b(python3?|pytest|tox|ruff|mypy|flake8|uv|poetry|pdm|pipenv)\b/,
  steps,
  covers: (_, inner) => !inner.has(...LOCKS),
};
