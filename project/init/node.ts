import { posix } from 'node:path';
import picomatch from 'picomatch';
import { quote } from 'shell-quote';
import { parse as parseYaml } from 'yaml';
import { CHECK_KINDS, type CheckKind, type Ecosystem, FIXES, type Steps } from './ecosystem.js';
import type { Folder } from './folder.js';

interface Manifest {
  scripts: Record<string, string>;
  dependencies: object;
  devDependencies: object;
  packageManager: string;
  workspaces: string[] | { packages?: string[] };
}

const LOCKS = {
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};
type Tool = keyof typeof LOCKS;
const TOOLS = Object.keys(LOCKS) as Tool[];

/** The usual names of each kind of script, the best first. */
const SCRIPTS: Record<CheckKind, string[]> = {
  build: ['build'],
  types: ['typecheck', 'type-check', 'check-types', 'check:types', 'types:check', 'test:types', 'lint:types', 'tsc'],
  style: ['format:check', 'format-check', 'check-format', 'check:format', 'fmt:check', 'prettier:check'],
  lint: ['lint', 'lint:check', 'check'],
  test: ['test', 'test:ci', 'test:run', 'test:unit'],
};
const NO_CHECK = /no test specified|--watch(All)?(?![\w=-])/;

const manifestOf = (folder: Folder): Partial<Manifest> => folder.parsed<Manifest>('package.json', JSON.parse);

function scriptOf(folder: Folder, name: string): string {
  const script = manifestOf(folder).scripts?.[name];
  return typeof script === 'string' && !NO_CHECK.test(script) ? script : '';
}

function membersOf(folder: Folder): Folder[] {
  const { workspaces = folder.parsed<{ packages: string[] }>('pnpm-workspace.yaml', parseYaml) } = manifestOf(folder);
  const globs = ((Array.isArray(workspaces) ? workspaces : workspaces?.packages) ?? []).map((glob) =>
    glob.replace(/\/$/, ''),
  );
  const ignore = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const isMember = picomatch(
    globs.filter((glob) => !glob.startsWith('!')),
    { ignore },
  );
  const dirs = folder.matching(/\/package\.json$/).map((file) => posix.dirname(file));
  return dirs.filter((dir) => isMember(dir)).map((dir) => folder.sub(dir));
}

function steps(folder: Folder): Steps {
  const { packageManager = '', dependencies, devDependencies } = manifestOf(folder);
  const tool =
    TOOLS.find((name) => packageManager.startsWith(`${name}@`)) ??
    TOOLS.find((name) => folder.has(...LOCKS[name])) ??
    (folder.has('pnpm-workspace.yaml') ? 'pnpm' : 'npm');
  const isNewYarn = tool === 'yarn' && (folder.has('.yarnrc.yml') || /^yarn@(?!1\.)/.test(packageManager));
  const members = membersOf(folder);
  const lockedInstall =
    tool === 'npm' ? 'npm ci' : `${tool} install ${isNewYarn ? '--immutable' : '--frozen-lockfile'}`;
  const needsInstall = dependencies || devDependencies || members.length > 0 || isNewYarn;

  const inMembers = (name: string, having: Folder[]): string =>
    ({
      npm: `npm run ${name} --workspaces --if-present`,
      pnpm: `pnpm --recursive run ${name}`,
      bun: `bun run --filter '*' ${name}`,
      yarn: isNewYarn
        ? `yarn workspaces foreach --all --topological-dev run ${name}`
        : having.map(({ path }) => `yarn --cwd ${quote([posix.relative(folder.path, path)])} run ${name}`).join(' && '),
    })[tool];

  /** The root's script, which is taken to cover the members, or else theirs. */
  const linesFor = (names: string[]): { run: string; fixes: boolean }[] => {
    const own = names.find((name) => scriptOf(folder, name));
    if (own) return [{ run: `${tool} run ${own}`, fixes: FIXES.test(scriptOf(folder, own)) }];
    const chosen = new Set(members.flatMap((member) => names.find((name) => scriptOf(member, name)) ?? []));
    return [...chosen].map((name) => {
      const having = members.filter((member) => scriptOf(member, name));
      return { run: inMembers(name, having), fixes: having.some((member) => FIXES.test(scriptOf(member, name))) };
    });
  };
  const lines = CHECK_KINDS.flatMap((kind) => linesFor(SCRIPTS[kind]).map((line) => ({ kind, ...line })));
  // Where no check holds the files to a format, a formatter would rewrite those that a task never touched.
  const formatters = lines.some(({ kind }) => kind === 'style') ? linesFor(['format', 'fmt']) : [];
  return {
    setup: folder.has(...LOCKS[tool]) ? [lockedInstall] : needsInstall ? [`${tool} install`] : [],
    format: [...lines.filter(({ kind, fixes }) => kind === 'lint' && fixes), ...formatters].map(({ run }) => run),
    // A fixing linter is a check as well, for what it cannot fix.
    checks: lines.map(({ kind, run }) => ({ kind, run })),
  };
}

export const node: Ecosystem = {
  manifest: /^package\.json$/,
  tools: /\b(npm|npx|yarn|pnpm|bun|node)\b/,
  steps,
  covers: (outer, inner) =>
    membersOf(outer).some(({ path }) => path === inner.path) ||
    (!inner.has(...Object.values(LOCKS).flat()) && scriptOf(outer, 'test') !== ''),
};
