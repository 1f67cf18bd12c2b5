import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

// The table of docs/architecture.md. Imports run down it only.
const LAYERS = ['cli', 'web', 'worker', 'activities', 'project', 'host', 'client', 'workflows', 'text', 'contract'];
const SHARED = ['text', 'contract'];

const isIn = (path, folder) => path.startsWith(`${folder}/`);

/** Every import of a folder's source: a path from the root, or a package's name. */
function importsOf(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((name) => /\.[jt]sx?$/.test(name));
  const imports = files.flatMap((name) => {
    const file = join(folder, name);
    const found = readFileSync(file, 'utf8').matchAll(/(?:^import |\bfrom |\bimport\()['"]([^'" ]+)['"]/gm);
    return [...found].map(([, to]) => ({ file, to: to.startsWith('.') ? join(dirname(file), to) : to }));
  });
  expect(imports.length).toBeGreaterThan(0);
  return imports.filter(({ to }) => !isIn(to, folder));
}

const into = (folders, imports) => imports.filter(({ to }) => folders.some((folder) => isIn(to, folder)));
const packagesIn = (imports) => imports.filter(({ to }) => !LAYERS.some((layer) => isIn(to, layer)));

test('the table has every folder that is compiled', () => {
  expect(JSON.parse(readFileSync('tsconfig.json', 'utf8')).include).toEqual(LAYERS);
});

test.each(LAYERS)('%s imports nothing from a row above it', (layer) => {
  expect(into(LAYERS.slice(0, LAYERS.indexOf(layer)), importsOf(layer))).toEqual([]);
});

test.each(['client', 'workflows', 'workflows/rules'])('%s imports only the last two rows', (folder) => {
  const others = LAYERS.filter((layer) => !SHARED.includes(layer));
  expect(into(others, importsOf(folder))).toEqual([]);
});

test.each(['cli', 'web', 'worker', 'activities', 'project', 'host'])('%s leaves the rules to the workflow', (layer) => {
  expect(into(['workflows'], importsOf(layer)).filter(({ to }) => !isIn(to, 'workflows/migrations'))).toEqual([]);
});

test.each([
  ['contract', /^(zod|@temporalio\/common)$/],
  ['text', /^zod(\/|$)/],
  ['workflows/rules', /^$/],
  ['workflows', /^(zod|zod-of-format-1|@temporalio\/(workflow|common))$/],
  ['client', /^(?!@temporalio\/(worker|workflow|activity))/],
])('%s loads no package that its job does not call for', (folder, allowed) => {
  expect(packagesIn(importsOf(folder)).filter(({ to }) => !allowed.test(to))).toEqual([]);
});

test('the command line only starts the web server, and takes nothing else from it', () => {
  const taken = into(['web'], importsOf('cli'));
  expect(taken).toEqual([{ file: 'cli/commands/page.ts', to: 'web/serve.js' }]);
});

test('processes start only in host/process', () => {
  const starters = LAYERS.flatMap(importsOf).filter(({ to }) => to === 'node:child_process');
  expect([...new Set(starters.map(({ file }) => dirname(file)))]).toEqual(['host/process']);
});
