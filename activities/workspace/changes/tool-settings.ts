import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import picomatch from 'picomatch';
import { parseJson } from '../../../host/json.js';

/** Files that are there only to tell a test runner, linter, type checker or task runner what to do. */
export const isToolSettings = picomatch(
  [
    '{GNUmakefile,Makefile,makefile,*.mk,justfile,Justfile,.justfile,Taskfile.*,Rakefile,.pre-commit-config.yaml}',
    '{.editorconfig,.shellcheckrc,.markdownlint*,.yamllint*,codecov.yml,.codecov.yml}',
    '{jest,vitest,vite,eslint,prettier,stylelint,babel,playwright,cypress,ava,xo,nyc,karma}.{config,conf,setup,workspace}.*',
    '.{eslint,prettier,stylelint,mocha,nyc,c8,babel,swc,tap,oxlint,npm,yarn}{rc,rc.*,ignore}',
    '{tsconfig*.json,jsconfig.json,biome.json,biome.jsonc,turbo.json,nx.json,bunfig.toml,setupTests.*}',
    '{conftest.py,sitecustomize.py,noxfile.py,tox.toml,pyrightconfig.json,.coveragerc,.flake8,.pylintrc,pylintrc}',
    '{,.}{pytest,tox,mypy}.ini',
    '{,.}{pytest,ruff,clippy,rustfmt,nextest,deny,tarpaulin}.toml',
    '{.golangci.*,staticcheck.conf,go.work,.cargo/config,.cargo/config.toml}',
    '{.rspec,.rubocop*.yml,.simplecov,spec_helper.rb,rails_helper.rb,test_helper.*,.credo.exs}',
    '{phpunit.xml*,phpstan*.neon*,psalm.xml,phpcs.xml*,.php-cs-fixer*}',
    '{checkstyle*.xml,detekt*.yml,junit-platform.properties,.mvn/*.config,*.runsettings,.clang-tidy,.swiftlint.yml}',
  ].map((glob) => `**/${glob}`),
  { dot: true, flags: 's' },
);

const PACKAGE_KEYS =
  'jest vitest mocha ava tap nyc c8 eslintConfig eslintIgnore prettier stylelint xo babel workspaces';
const PYTHON_TOOLS = 'pytest coverage tox ruff mypy pyright ty black isort pylint flake8 poe hatch.envs pdm.scripts';

/** The keys that bear on checks, in manifests that also list dependencies. */
const MANIFEST_KEYS = new Map([
  ['package.json', PACKAGE_KEYS.split(' ')],
  ['composer.json', []],
  ['deno.json', ['tasks', 'lint', 'fmt', 'test', 'exclude', 'compilerOptions']],
  ['pyproject.toml', PYTHON_TOOLS.split(' ').map((tool) => `tool.${tool}`)],
  [
    'Cargo.toml',
    [
      'lints',
      'test',
      'lib.test',
      'lib.doctest',
      'package.autotests',
      'profile.test',
      'workspace.lints',
      'workspace.exclude',
      'workspace.default-members',
    ],
  ],
]);

/** For manifests that are programs, or as good as: the parts that only list dependencies and versions. */
const DEPENDENCY_PARTS: [name: RegExp, parts: RegExp][] = [
  [/^pom\.xml$/, /<(dependency|version|[\w.-]+\.version)>.*?<\/\1>|<\/?dependencies>/gs],
  [/^build\.gradle(\.kts)?$/, /^(\s*)dependencies *\{.*?^\1\}|^version\b[^\n]*/gms],
  [/\.(cs|fs)proj$/, /<(Package|Project)Reference\b[^>]*>|<\/?ItemGroup>/g],
  [/^setup\.cfg$/, /^\[(metadata|options)[^\n]*(\n(?!\[)[^\n]*)*/gm],
];

export function isManifest(path: string): boolean {
  const name = basename(path);
  return MANIFEST_KEYS.has(name) || DEPENDENCY_PARTS.some(([pattern]) => pattern.test(name));
}

function valueAt(manifest: unknown, keys: string[]): unknown {
  return keys.reduce((value, key) => (value as Record<string, unknown> | undefined)?.[key], manifest);
}

export function packageScriptsOf(manifest: string): Record<string, unknown> {
  return { ...(valueAt(parseJson(manifest), ['scripts']) as object) };
}

async function parse(name: string, text: string): Promise<unknown> {
  if (name.endsWith('.json')) return text ? parseJson(text) : {};
  return await import('smol-toml').then((toml) => toml.parse(text)).catch(() => undefined);
}

/** What an edit of a manifest does to the checks, in phrases such as "scripts.test changed". A missing file is empty. */
export async function describeManifestEdit(
  path: string,
  texts: [before: string, after: string],
  isRun: (script: string) => boolean,
): Promise<string[]> {
  const name = basename(path);
  const [, dependencies] = DEPENDENCY_PARTS.find(([pattern]) => pattern.test(name)) ?? [];
  if (dependencies) {
    const [before, after] = texts.map((text) => text.replace(dependencies, '').replace(/\s+/g, ''));
    return before === after ? [] : ['changed beyond its dependencies'];
  }
  const [before, after] = await Promise.all(texts.map((text) => parse(name, text)));
  if (!before || !after) return ['changed'];
  const scripts = Object.keys({ ...packageScriptsOf(texts[0]), ...packageScriptsOf(texts[1]) }).filter(isRun);
  const keys = [
    ...scripts.map((script) => ['scripts', script]),
    ...(MANIFEST_KEYS.get(name) ?? []).map((key) => key.split('.')),
  ];
  return keys.flatMap((key) => {
    const [old, now] = [valueAt(before, key), valueAt(after, key)];
    if (isDeepStrictEqual(old, now)) return [];
    return `${key.join('.')} ${old === undefined ? 'added' : now === undefined ? 'removed' : 'changed'}`;
  });
}
