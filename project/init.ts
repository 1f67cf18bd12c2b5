import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import which from 'which';
import { readTextFile } from '../host/text-file.js';
import { inFile } from './config/read.js';
import { CONFIG_NAME, requireRepositoryRoot } from './project.js';

interface Toolchain {
  setup?: string;
  checks: string[];
}

const NODE_INSTALLS = [
  ['pnpm-lock.yaml', 'pnpm', 'pnpm install --frozen-lockfile'],
  ['yarn.lock', 'yarn', 'yarn install --frozen-lockfile'],
  ['bun.lock', 'bun', 'bun install --frozen-lockfile'],
  ['package-lock.json', 'npm', 'npm ci'],
] as const;

const OTHER_TESTS = [
  ['Cargo.toml', 'cargo test'],
  ['go.mod', 'go test ./...'],
  ['uv.lock', 'uv run pytest'],
  ['pytest.ini', 'pytest'],
] as const;

function toolchainOf(root: string): Toolchain {
  const has = (name: string): boolean => existsSync(join(root, name));
  if (!has('package.json'))
    return {
      checks: OTHER_TESTS.filter(([file]) => has(file))
        .map(([, run]) => run)
        .slice(0, 1),
    };
  const manifest = readTextFile(join(root, 'package.json'));
  const { scripts = {}, dependencies, devDependencies } = inFile('package.json', () => JSON.parse(manifest));
  const [, tool = 'npm', install] = NODE_INSTALLS.find(([lock]) => has(lock)) ?? [];
  return {
    setup: install ?? ((dependencies || devDependencies) && 'npm install'),
    checks: ['typecheck', 'lint', 'test']
      .filter((name) => scripts[name] && !/no test specified/.test(scripts[name]))
      .map((name) => `${tool} run ${name}`),
  };
}

export interface Initialized {
  path: string;
  setup: string | null;
  checks: string[];
  worker: string;
  reviewer: string;
}

/** Writes a configuration that fits the repository. It looks for the agents' programs, and runs none. */
export function initProject(config?: string): Initialized {
  const root = requireRepositoryRoot();
  const path = resolve(config ?? join(root, CONFIG_NAME));
  if (existsSync(path)) throw new Error(`${path} already exists. Edit it, or remove it first.`);

  const { setup: install, checks } = toolchainOf(root);
  const submodules = existsSync(join(root, '.gitmodules')) && 'git submodule update --init --recursive';
  const setup = [submodules, install].filter(Boolean).join(' && ') || null;
  const installed = ['claude', 'codex'].filter((name) => which.sync(name, { nothrow: true }));
  const [worker = 'claude', reviewer = worker] = installed;
  const lines = [
    `repo: ${JSON.stringify(relative(dirname(path), root) || '.')}`,
    '# taskQueue: my-project   # required with an outside Temporal',
    '',
    '# Run once in each new checkout.',
    setup ? `setup: ${setup}` : '# setup: npm ci',
    '',
    '# Run on every commit, before any reviewer is paid to read it.',
    checks.length > 0 ? `checks:\n${checks.map((run) => `  - ${run}`).join('\n')}` : '# checks: [npm test]',
    '',
    '# Ignored files that a checkout needs, and paths that the worker may not change.',
    '# copy: [.env]',
    '# protect: [".github/**"]',
    '',
    'policy:',
    `  worker: ${worker}`,
    '  stages:',
    `    - { name: review, reviewers: [${reviewer}] }`,
    '  # strategy: escalate',
    '  # maxFixRounds: 5',
    '  # budget: { usd: 20 }',
  ];
  writeFileSync(path, `${lines.join('\n')}\n`, { flag: 'wx' });
  return { path, setup, checks, worker, reviewer };
}
