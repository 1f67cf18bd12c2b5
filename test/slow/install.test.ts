import { execFile } from 'node:child_process';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, inject, test } from 'vitest';
import { SHELL_AGENTS } from '../services/shell-agents.ts';
import { makeRepository, repositoryAt, scratch, writeFiles } from '../support/repository.ts';

// `npm run` passes its own project down in variables, and an install outside it must not see them.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name),
);

async function run(cwd, [program, ...args], env = {}) {
  const options = { cwd, env: { ...Object.fromEntries(inherited), ...env }, timeout: 240_000 };
  const { stdout } = await promisify(execFile)(program, args, options).catch((error) =>
    expect.fail(`${error.message}\n${error.stdout}`),
  );
  return stdout;
}

/** What git would hold of this checkout. Packing builds, and other tests are reading this checkout's build. */
function copyOfSource() {
  const files = repositoryAt('.').git('ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  const copy = makeRepository({}, join(scratch(), 'lastword'));
  for (const file of files.filter(existsSync)) cpSync(file, join(copy.dir, file));
  copy.git('add', '--all');
  copy.git('commit', '--quiet', '--message', 'A copy');
  return copy.dir;
}

const SOURCES = {
  'npm pack': async (source) => {
    await run(source, ['npm', 'ci', '--ignore-scripts', '--include=dev', '--prefer-offline', '--no-audit']);
    await run(source, ['npm', 'pack']);
    return join(
      source,
      readdirSync(source).find((name) => name.endsWith('.tgz')),
    );
  },
  'a git URL': (source) => `git+file://${source}`,
};

const CONSUMER = `
import { writeFileSync } from 'node:fs';
import { connect, type Status, TaskConflictError } from 'lastword/client';
import { type AgentFunction, createWorker } from 'lastword/worker';

const both: AgentFunction = ({ role, cwd }) => {
  if (role === 'worker') writeFileSync(cwd + '/filter.txt', 'filter');
  return { verdict: 'approved', summary: 'Good.' };
};
const [repo, taskQueue] = process.argv.slice(2);
const worker = await createWorker({ config: { repo, taskQueue, policy: { worker: 'both' } }, agents: { both } });
const running = worker.run();
const lastword = await connect({ taskQueue });
const task = await lastword.start({ request: 'Add a date filter' });
const status: Status = (await task.result()).status;
console.log(status, await lastword.start({ id: task.id, request: 'Another' }).catch((e) => e instanceof TaskConflictError));
worker.shutdown();
await running;
await lastword.close();

export async function mistakes() {
  // @ts-expect-error
  await task.approve({ by: 'lead' });
  // @ts-expect-error
  await lastword.start({ request: 'x', policy: { strategy: 'harder' } });
  // @ts-expect-error
  await createWorker({ config: { concurrency: 'many' } });
  // @ts-expect-error
  for await (const event of task.events()) if (event.type === 'phase') console.log(event.hold);
}
`;

test.each(Object.keys(SOURCES))(
  'installed from %s, the command runs a task, and both entry points work and have types',
  { timeout: 480_000 },
  async (name) => {
    const app = scratch();
    const compilerOptions = { strict: true, module: 'NodeNext', target: 'ES2022', types: ['node'], skipLibCheck: true };
    writeFiles(app, {
      'package.json': '{ "type": "module" }',
      'tsconfig.json': JSON.stringify({ compilerOptions, files: ['consumer.ts'] }),
      'consumer.ts': CONSUMER,
    });
    const spec = await SOURCES[name](copyOfSource());
    await run(app, ['npm', 'install', '--prefer-offline', '--no-audit', spec, '@types/node@26']);
    for (const file of ['dist/schemas/input.json', 'docker-compose.temporal.yml', 'docs/pull-requests.md'])
      expect(existsSync(join(app, 'node_modules/lastword', file)), file).toBe(true);

    const repo = makeRepository({ 'lastword.yaml': JSON.stringify(SHELL_AGENTS) });
    const { cli, address } = inject('temporal');
    const env = { LASTWORD_STATE_DIR: scratch(), TEMPORAL_CLI_PATH: cli };
    const lastword = (...args) => run(repo.dir, [join(app, 'node_modules/.bin/lastword'), ...args], env);
    const output = await lastword('run', 'Add a date filter', '--json').finally(() => lastword('down'));
    const { status, branch } = JSON.parse(output);
    expect([status, repo.git('show', `${branch}:filter.txt`)]).toEqual(['approved', 'filter']);

    await run(app, [resolve('node_modules/.bin/tsc')]);
    const consumer = [process.execPath, 'consumer.js', repo.dir, app];
    expect(await run(app, consumer, { ...env, TEMPORAL_ADDRESS: address })).toBe('approved true\n');
  },
);
