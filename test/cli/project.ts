import { inject, onTestFinished } from 'vitest';
import { runCli, spawnCli } from '../support/cli.ts';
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
  const cli = (...args) => runCli(args, options);
  onTestFinished(() => cli('down'));
  return { repo, cli, ...options, spawn: (...args) => spawnCli(args, options) };
}
