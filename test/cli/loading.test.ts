import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { MAIN } from '../support/cli.ts';
import { scratch, writeFiles } from '../support/repository.ts';

const HOOKS = `
  import { appendFileSync } from 'node:fs';
  export function load(url, context, next) {
    appendFileSync(new URL('loaded', import.meta.url), url + '\\n');
    return next(url, context);
  }`;

/** The files that a script imports, and the libraries' files that are bundled in them. It runs outside any repository. */
function loadedBy(script, ...args) {
  const dir = scratch();
  writeFiles(dir, {
    'hooks.mjs': HOOKS,
    'register.mjs': `(await import('node:module')).register('./hooks.mjs', import.meta.url);`,
  });
  const url = pathToFileURL(script);
  spawnSync(process.execPath, ['--import', join(dir, 'register.mjs'), resolve(script), ...args], { cwd: dir });
  const files = readFileSync(join(dir, 'loaded'), 'utf8').match(/^file:.*/gm);
  expect(files).toContain(url.href);
  const bundled = files.flatMap((file) => readFileSync(new URL(file), 'utf8').match(/^\/\/ node_modules\/.*/gm) ?? []);
  return { files, bundled };
}

const SCHEMA_OR_SDK = /\/zod\/|@temporalio\/(client|worker)/;

test.for([
  ['--help', MAIN, '--help'],
  ['up', MAIN, 'up'],
  ['the guardian', 'dist/host/process/guardian.js', '00000001'],
  ['the spawner', 'dist/host/process/spawner.js'],
])('%s loads no schema and no SDK', ([, ...command]) => {
  const { files, bundled } = loadedBy(...command);
  expect([...files, ...bundled].filter((name) => SCHEMA_OR_SDK.test(name))).toEqual([]);
});

test('a command has its libraries bundled, and their licences ship beside them', () => {
  const { files, bundled } = loadedBy(MAIN, 'show', 'any');
  expect(files.filter((file) => !file.includes('/dist/cli/'))).toEqual([]);
  expect(bundled.join()).toMatch(SCHEMA_OR_SDK);
  expect(readFileSync('dist/cli/licences.txt', 'utf8')).toMatch(/@grpc\/grpc-js \(Apache-2.0\)\s+Apache License/);
});
