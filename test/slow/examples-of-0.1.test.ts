import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { expect, inject, onTestFinished, test } from 'vitest';
import { connect } from '../../dist/client/index.js';
import { MAIN } from '../support/cli.ts';
import { freePort } from '../support/ports.ts';
import { makeRepository, repositoryAt, scratch, writeFiles } from '../support/repository.ts';
import { untilHold } from '../upgrade/snapshot.mjs';

const PAGE = readFileSync(new URL('../upgrade/format-1/examples.md', import.meta.url), 'utf8');
const EXAMPLES = Object.fromEntries(
  [...PAGE.matchAll(/^## (.*?)\n.*?^```\w+\n(.*?)^```$/gms)].map(([, title, code]) => [title, code]),
);

/** What two of the examples leave to their reader. */
const PREAMBLES = {
  Deciding: `
    import { connect } from 'lastword/client';
    const lastword = await connect({ taskQueue: 'shop' });`,
  'Running the worker in a service': `
    import { writeFileSync } from 'node:fs';
    function runMyAgent({ role = '', prompt = '', cwd = '', signal = AbortSignal.abort() }) {
      signal.throwIfAborted();
      if (role === 'worker') writeFileSync(cwd + '/filter.txt', prompt);
      return { verdict: 'approved', summary: 'Good.' };
    }`,
};
const sourceOf = (title) => `${PREAMBLES[title] ?? ''}\n${EXAMPLES[title]}`;

const AGENT = `
case $LASTWORD_ROLE in
  worker) echo filter > filter.txt ;;
  *) echo '{"verdict":"approved","summary":"Good."}' ;;
esac`;
const TICKET = { id: 'ticket-42', request: 'Add a date filter', responsibleUserId: 'lead' };
const REVIEW = { name: 'review', reviewers: ['script'] };
const SIGN_OFF = { name: 'sign-off', approvers: ['lead'] };

function startUntilTestEnds(program, args, options = {}) {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'ignore'], ...options });
  const closed = once(child, 'close');
  onTestFinished(async () => {
    child.kill();
    await closed;
  });
  return child;
}

/** A folder in which `lastword` is the built package. */
function appWith(files) {
  const app = scratch();
  writeFiles(app, { 'package.json': '{ "type": "module" }', ...files });
  mkdirSync(join(app, 'node_modules'));
  symlinkSync(resolve('.'), join(app, 'node_modules/lastword'));
  return app;
}

/** The examples all name one task and one queue, so each test has a server of its own. */
async function shop(stages = [REVIEW]) {
  const { cli } = inject('temporal');
  const port = await freePort();
  const flags = `--ip 127.0.0.1 --port ${port} --headless --disable-config-env --disable-config-file`;
  await once(startUntilTestEnds(cli, ['server', 'start-dev', ...flags.split(' ')]).stdout, 'data');
  const address = `127.0.0.1:${port}`;
  const lastword = await connect({ address, taskQueue: 'shop', timeoutMs: 30_000 });
  onTestFinished(() => lastword.close());

  const agents = { script: { command: ['sh', 'agent.sh'] } };
  const config = { taskQueue: 'shop', agents, policy: { worker: 'script', stages } };
  const repo = makeRepository({ 'agent.sh': AGENT, 'lastword.yaml': JSON.stringify(config) });
  const bin = scratch();
  symlinkSync(cli, join(bin, 'temporal'));
  const env = {
    ...process.env,
    PATH: `${bin}:${process.env.PATH}`,
    TEMPORAL_ADDRESS: address,
    LASTWORD_STATE_DIR: scratch(),
  };
  const options = { cwd: repo.dir, env };
  return {
    lastword,
    task: lastword.task(TICKET.id),
    repo,
    env,
    serve: (...args) => startUntilTestEnds(process.execPath, args, { ...options, stdio: 'ignore' }),
    run: async (program, ...args) => (await promisify(execFile)(program, args, options)).stdout,
  };
}

/** `after` prints what the example only puts in a variable. */
function scriptOf(title, after = '') {
  return join(appWith({ 'example.js': sourceOf(title) + after }), 'example.js');
}

test('the TypeScript examples of 0.1 still compile', async () => {
  const titles = Object.keys(EXAMPLES).filter((title) => !EXAMPLES[title].startsWith('temporal '));
  expect(titles).toHaveLength(5);
  const typeRoots = [resolve('node_modules/@types')];
  const compilerOptions = { strict: true, module: 'NodeNext', noEmit: true, skipLibCheck: true };
  const app = appWith({
    ...Object.fromEntries(titles.map((title) => [`${title}.ts`, sourceOf(title)])),
    'tsconfig.json': JSON.stringify({ compilerOptions: { ...compilerOptions, types: ['node'], typeRoots } }),
  });
  const compiled = promisify(execFile)(resolve('node_modules/.bin/tsc'), { cwd: app });
  expect(await compiled.catch((error) => `${error.message}${error.stdout}`)).toEqual({ stdout: '', stderr: '' });
});

test("the README's example prints a task's events and gets its result", async () => {
  const { serve, run } = await shop();
  serve(MAIN, 'worker');
  const output = await run(process.execPath, scriptOf('From a service', 'console.log(status, branch);'));
  expect(output).toMatch(/type: 'task.started'.*type: 'task.ended'.*\napproved lastword\/ticket-42\n$/s);
});

test("the client's examples follow a task through a hold, and approve it", async () => {
  const { serve, run, lastword, task, repo } = await shop([REVIEW, SIGN_OFF]);
  serve(MAIN, 'worker');
  const following = run(process.execPath, scriptOf('The client', 'console.log(status, branch, commit);'));
  await expect.poll(async () => (await lastword.inbox('lead')).tasks).toHaveLength(1);
  const { hold } = await task.state();
  expect(await run(process.execPath, scriptOf('Deciding', 'console.log(receipt.status);'))).toBe('accepted\n');
  const commit = repo.git('rev-parse', 'lastword/ticket-42');
  expect(await following).toBe(`${hold.detail}\napproved lastword/ticket-42 ${commit}\n`);
});

test("Temporal's command line starts a task, approves it and reads the receipt", async () => {
  const { serve, run, task } = await shop([REVIEW, SIGN_OFF]);
  serve(MAIN, 'worker');
  const [start, signal, query] = EXAMPLES['From any other language'].split(/^(?=temporal )/m);
  await run('sh', '-c', start);
  await untilHold(task, 1);
  await run('sh', '-c', signal);
  expect(await task.result()).toMatchObject({ status: 'approved', request: TICKET.request });
  expect(await run('sh', '-c', query)).toContain('"status":"accepted"');
});

test('a worker in a service takes a task to a branch of the remote', async () => {
  const { serve, lastword, repo, env } = await shop();
  const remote = repositoryAt(scratch());
  remote.git('clone', '--quiet', '--bare', repo.dir, '.');
  env.GIT_CONFIG_GLOBAL = join(scratch(), 'gitconfig');
  const alias = [`url.${remote.dir}.insteadOf`, 'git@example.com:acme/shop.git'];
  remote.git('config', '--file', env.GIT_CONFIG_GLOBAL, ...alias);
  // Should the alias ever be passed over, git must not go to the real host.
  env.GIT_SSH_COMMAND = 'false';
  serve(scriptOf('Running the worker in a service'));
  const { status, branch } = await (await lastword.start(TICKET)).result();
  expect(status).toBe('approved');
  expect(remote.git('show', `${branch}:filter.txt`)).toContain(TICKET.request);
});

/** Node's flags that send the example's `fetch` to a local service, which answers with `status`. */
async function reviewService(status) {
  const prompts = [];
  const server = createServer(async (request, response) => {
    prompts.push(await text(request));
    const reply = { verdict: 'approved', summary: 'Good.' };
    response.writeHead(status).end(JSON.stringify({ reply, usd: 0.25 }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const dir = scratch();
  writeFiles(dir, {
    'redirect.mjs': `
      const { fetch } = globalThis;
      const local = 'http://127.0.0.1:${server.address().port}';
      globalThis.fetch = (url, init) => fetch(url === 'https://reviews.example.com' ? local : url, init);`,
  });
  return { prompts, flags: ['--import', join(dir, 'redirect.mjs')] };
}

test('the function agent reviews, and reports its cost', async () => {
  const { serve, lastword } = await shop([{ name: 'review', reviewers: ['critic'] }]);
  const { prompts, flags } = await reviewService(200);
  serve(...flags, scriptOf('Function agents'));
  expect(await (await lastword.start(TICKET)).result()).toMatchObject({ status: 'approved', usage: { usd: 0.25 } });
  expect(prompts).toEqual([expect.stringContaining(TICKET.request)]);
});

test("the function agent's rate limit has the task wait for the reset", async () => {
  const { serve, lastword } = await shop([{ name: 'review', reviewers: ['critic'] }]);
  serve(...(await reviewService(429)).flags, scriptOf('Function agents'));
  let waitMs;
  for await (const { type, at, until } of (await lastword.start(TICKET)).events()) {
    waitMs = Date.parse(until) - Date.parse(at);
    if (type === 'run.waiting' || type === 'hold.opened') break;
  }
  expect(waitMs).toBeGreaterThan(30_000);
});
