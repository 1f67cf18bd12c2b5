import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const CONTRACT = 'workflows/contract';
const ALLOWED = {
  [CONTRACT]: /^(zod$|@temporalio\/common$)/,
  'workflows/rules': /^workflows\/contract\//,
  workflows: /^(workflows\/|@temporalio\/(workflow|common)$)/,
  activities: /^(?!worker\/|client\/|cli\/|workflows\/(?!contract))/,
  worker: /^(?!client\/|cli\/|workflows\/(?!contract))/,
  client: /^(?!worker\/|activities\/|cli\/|workflows\/(?!contract)|@temporalio\/(worker|workflow|activity))/,
  cli: /^(?!activities\/|workflows\/(?!contract))/,
};

test.each(Object.entries(ALLOWED))('%s imports only what docs/architecture.md allows', (layer, allowed) => {
  const files = readdirSync(layer, { recursive: layer !== 'workflows' }).filter((name) => name.endsWith('.ts'));
  const imports = files.flatMap((name) =>
    [...readFileSync(join(layer, name), 'utf8').matchAll(/(?:from |import\()'([^']+)'/g)].map(([, specifier]) =>
      specifier.startsWith('.') ? join(layer, dirname(name), specifier) : specifier,
    ),
  );
  expect(imports.length).toBeGreaterThan(0);
  expect(imports.filter((path) => !path.startsWith(`${layer}/`) && !allowed.test(path))).toEqual([]);
});
