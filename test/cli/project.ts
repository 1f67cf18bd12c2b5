import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, vi } from 'vitest';
import { projectAt } from '../../dist/project/project.js';
import { stop } from '../../dist/worker/embedded/stop.js';
import { runCli, spawnCli } from '../support/cli.ts';
import { freePort } from '../support/ports.ts';
import { makeRepository, scratch, writeFiles } from '../support/repository.ts';

const AGENT = `
case $LASTWORD_ROLE in
  worker) echo "round $LASTWORD_ROUND" >> work.txt ;;
  *) if grep -q STUBBORN; then
       printf '%s' '{"verdict":"needs_work","summary":"No.\\u001b[2J","findings":[{"severity":"blocker","message":"Wrong."}]}'
     else echo '{"verdict":"approved","summary":"Yes."}'; fi ;;
esac`;

export const CONFIG = 'agents:\n  script: { command: [sh, agent.sh] }\npolicy:\n  worker: script\n';

/** A repository as a user has it, on its own embedded server. Its reviewer rejects any request that says STUBBORN. */
export function embeddedProject(config = CONFIG) {
  const repo = makeRepository({ 'agent.sh': AGENT });
  repo.git('config', 'user.email', 'me@example.com');
  writeFiles(repo.dir, { 'lastword.yaml': config });
  const options = { cwd: repo.dir, env: { LASTWORD_STATE_DIR: scratch(), TEMPORAL_CLI_PATH: inject('temporal').cli } };
  /** The command line in another folder, or with more variables. */
  const cliAt =
    (cwd, more) =>
    (...args) =>
      runCli(args, { cwd, env: { ...options.env, ...more } });
  // By state directory, since the repository may be anywhere by then.
  onTestFinished(() => stopAllIn(options.env.LASTWORD_STATE_DIR));
  return { repo, cli: cliAt(repo.dir), cliAt, ...options, spawn: (...args) => spawnCli(args, options) };
}

function stopAllIn(root) {
  return Promise.all(readdirSync(root).map((name) => stop({ stateDir: join(root, name) })));
}

/** Leaves a task of that id waiting for a person. */
export async function holdTask(cli, id = 'hard') {
  expect((await cli('run', 'STUBBORN', '--id', id, '--max-review-rounds', '1')).code).toBe(3);
}

export async function inboxOf(cli) {
  return (await cli('inbox', '--json', '--as', 'me@example.com')).json().map(({ id }) => id);
}

/** For a test that needs its address back after a restart: any other test's server would take the usual ports. */
export async function onOwnPorts(project) {
  vi.stubEnv('LASTWORD_STATE_DIR', project.env.LASTWORD_STATE_DIR);
  const { stateDir } = projectAt(join(project.cwd, 'lastword.yaml'));
  vi.unstubAllEnvs();
  const ports = { port: await freePort(), uiPort: await freePort(), webPort: await freePort() };
  writeFiles(stateDir, { 'embedded.json': JSON.stringify({ ports }) });
  return project;
}
