// One task through every phase to a hold, on real Temporal and real git, in a scratch folder that is removed afterwards.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const MAIN = here('../../dist/cli/main.js');
const scratch = mkdtempSync(join(tmpdir(), 'lastword-demo-'));
const repo = join(scratch, 'shop');

// The demo keeps to its own embedded server, whatever Temporal this shell is set up for.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(GIT_|LASTWORD_|NODE_TEST|TEMPORAL_(?!CLI_PATH))/.test(name),
);
const env = {
  ...Object.fromEntries(inherited),
  LASTWORD_STATE_DIR: join(scratch, 'state'),
  TEMPORAL_CONFIG_FILE: join(scratch, 'none.toml'),
};

const run = (program, args, stdio = 'inherit') => spawnSync(program, args, { cwd: repo, env, stdio }).status;
const lastword = (args, stdio) => run(process.execPath, [MAIN, '--as', 'you', ...args], stdio);
const GIT_SETTINGS = [
  'user.name=demo',
  'user.email=demo@localhost',
  'commit.gpgSign=false',
  'core.hooksPath=/dev/null',
];
const git = (...args) => run('git', [...GIT_SETTINGS.flatMap((setting) => ['-c', setting]), ...args]);

function makeRepository() {
  cpSync(here('shop'), repo, { recursive: true });
  const config = {
    checks: ['node --test --test-reporter=dot'],
    agents: { scripted: { command: [process.execPath, here('agent.mjs')] } },
    policy: { worker: 'scripted', maxFixRounds: 2 },
  };
  writeFileSync(join(repo, 'lastword.yaml'), JSON.stringify(config));
  git('init', '--quiet', '--initial-branch=main');
  git('add', '--all');
  git('commit', '--quiet', '--message=Start the shop');
  if (hasSandbox()) return;
  console.log('This machine has no sandbox, so the demo runs its own scripts without one. See: lastword doctor');
  writeFileSync(join(repo, 'lastword.yaml'), JSON.stringify({ ...config, sandbox: false }));
}

function hasSandbox() {
  const { stdout } = spawnSync(process.execPath, [MAIN, 'doctor', '--json'], { cwd: repo, env });
  return JSON.parse(stdout).checks.every(({ subject, status }) => !subject.startsWith('sandbox') || status === 'ok');
}

function demonstrate() {
  console.log('Temporal, git and the tests are real. The agents are scripts, so no key or model is used.');
  console.log('When the task stops for you, decide it here or on its page.\n');
  const status = lastword(['run', 'Add a date filter for orders', '--id', 'date-filter']);
  if (status === 1 || status === null) return 1;
  if (process.stdin.isTTY && process.stdout.isTTY) {
    console.log('\nThe page and Temporal UI are still up. Press Enter to stop them and clean up.');
    run('sh', ['-c', 'read _']);
    return 0;
  }
  console.log('\nThere is no terminal to ask on, so the demo sends approve itself.');
  return lastword(['approve', 'date-filter', '--hold', '1']) || lastword(['show', 'date-filter']);
}

// Ctrl-C ends the command that is running, and the clean-up below still happens.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
try {
  makeRepository();
  process.exitCode = demonstrate();
} finally {
  lastword(['down'], 'ignore');
  rmSync(scratch, { recursive: true, force: true });
  console.log('\nThe demo has stopped its server and removed its files.');
}
