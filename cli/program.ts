import { createRequire } from 'node:module';
import { Command, InvalidArgumentError } from 'commander';
import type { DecisionName } from '../client/index.js';
import { commandOf } from '../text/words.js';
import type { Action } from './options.js';

// Only the words of the command line. Each command's code loads when it runs, so that --help answers at once.

function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text.trim())) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

function issueNumber(text: string): number {
  const number = Number(/^\s*#?(\d{1,9})\s*$/.exec(text)?.[1]);
  if (!number) throw new InvalidArgumentError('It must be the number of an issue, such as 12.');
  return number;
}

function withCommonOptions(command: Command): Command {
  return command
    .option('--config <file>', 'the configuration (default: lastword.yaml in this repository)')
    .option('--as <user>', "who you are (default: git's user.email, else your login name)")
    .option('--json', 'print JSON on standard output, and progress on standard error');
}

export const program = withCommonOptions(new Command('lastword'))
  .description('One agent implements, another reviews, and a person has the last word.')
  .version(createRequire(import.meta.url)('lastword/package.json').version)
  // So that a comment such as `-m --json` stays a comment.
  .enablePositionalOptions()
  // Its errors are reported like any other.
  .configureOutput({ outputError: () => {} })
  .exitOverride();

function command(usage: string, description: string, load: () => Promise<Action<never>>): Command {
  return program
    .command(usage)
    .description(description)
    .action(async function (this: Command) {
      const options = this.optsWithGlobals();
      const [action, { useJson }] = await Promise.all([load(), import('./output.js')]);
      useJson(options.json === true);
      await action(options as never, ...this.args);
    });
}

function sending(
  signal: DecisionName,
  description: string,
  message = 'a comment, which later agents are given too',
): Command {
  return command(`${commandOf(signal)} <id>`, description, async () =>
    (await import('./commands/decide.js')).decide(signal),
  ).option('-m, --message <text>', message);
}

function decision(signal: DecisionName, description: string, message?: string): Command {
  return sending(signal, description, message).option(
    '--hold <number>',
    'the hold that you are deciding (on a terminal, the open one is shown and confirmed instead)',
    wholeNumber,
  );
}

function withFilters(list: Command): Command {
  return list
    .option('--status <status>', 'running, waiting, approved, rejected, needs_work, merged, closed or failed')
    .option('--phase <phase>', 'initial, standard, deep, respec or merge')
    .option('--assignee <user>', 'whom the hold waits for')
    .option('--since <duration>', 'started within this time, such as 7d');
}

function withPaging(list: Command): Command {
  return list.option('--limit <number>', 'how many tasks to show', wholeNumber, 50).option('--all', 'show every task');
}

program.commandsGroup('Set up:');
command('init', 'write a configuration for this repository', async () => (await import('./commands/init.js')).init);
command('doctor', 'say what is missing, and how to mend it', async () => (await import('./commands/doctor.js')).doctor);
command(
  'check [ref]',
  'run set-up and the checks on a commit as a task would, with no agent',
  async () => (await import('./commands/check.js')).check,
);

program.commandsGroup('Run:');
command('run [request]', 'start a task and follow it', async () => (await import('./commands/run.js')).run)
  .option('--file <file>', 'read the request from a file, or from standard input with -')
  .option('--issue <number>', "take the request from the forge's issue, which the pull request closes", issueNumber)
  .option('--id <id>', "the task's id; repeating it with the same input returns that task")
  .option('--spec <file or text>', 'how to build it')
  .option('--plan', 'have the architect write the spec first')
  .option('--approve-plan', 'the same, and hold the spec for your approval before any work')
  .option('--land', 'put the work on the base branch once it is approved')
  .option('--no-land', 'leave it on its branch, whatever the configuration says')
  .option('--after <id>', 'wait until that task is approved, start from its work, and land after it')
  .option('--base <ref>', 'what to start from (default: the branch that is checked out)')
  .option('--branch <ref>', 'existing work to check and review')
  .option('--strategy <name>', 'escalate, standard or handoff')
  .option(
    '--max-fix-rounds <number>',
    'fix rounds before the spec is rewritten or the ladder ends (0 to 50)',
    wholeNumber,
  )
  .option('--max-review-rounds <number>', 'rejections in a row before a person is asked (1 to 50)', wholeNumber)
  .option('--no-respec', 'never have the spec rewritten')
  .option('--responsible <user>', 'who decides a hold (default: you)')
  .option('--unattended', 'have no person: a task that runs out of rounds ends as needs_work')
  .option('--detach', 'start the task and return');
command('watch <id>', 'follow a task until it ends or waits', async () => (await import('./commands/watch.js')).watch);

program.commandsGroup('Look:');
withPaging(
  command('inbox', 'what waits for you, oldest first', async () => (await import('./commands/inbox.js')).inbox),
);
withPaging(
  withFilters(command('list', 'the tasks, open ones first', async () => (await import('./commands/list.js')).list)),
);
command('show <id>', 'a task, and what you need to decide it', async () => (await import('./commands/show.js')).show);
command(
  'open [id]',
  'the inbox or a task in your browser, signed in',
  async () => (await import('./commands/page.js')).open,
).option('--no-browser', 'only print the link');
command('diff <id>', "the whole change, or one round's", async () => (await import('./commands/diff.js')).diff).option(
  '--round <number>',
  'only what this round changed (the latest round of that number)',
  wholeNumber,
);
command('logs <id>', "each run's prompt and transcript", async () => (await import('./commands/logs.js')).logs)
  .option('--run <number>', 'only this agent run', wholeNumber)
  .option('--no-prompts', 'only the transcripts')
  .option('-f, --follow', 'go on printing until the task ends or waits');
command('events <id>', "a task's events", async () => (await import('./commands/events.js')).events)
  .option('--after <seq>', 'only those after this one', wholeNumber)
  .option('-f, --follow', 'go on through holds, until the task ends (default: until it ends or waits)');
withFilters(
  command('stats', 'outcomes, rounds, time and cost', async () => (await import('./commands/stats.js')).stats),
);

program.commandsGroup('Decide:');
decision('approve', 'pass the current stage at the held commit')
  .option('--commit <id>', "the branch's new tip, if you committed to it")
  .option('--spec <file or text>', "on a hold for the plan: the spec to build, in place of the architect's");
decision('reject', 'end the task, keeping its branch');
decision('requestChanges', 'send the work back', 'what to change');
decision('rescope', 'change the request', 'the new request');
decision('resume', 'go on with a task that was paused, blocked, over budget or failed');
decision('reassign', 'hand the hold to someone else').requiredOption('--to <user>', 'who decides instead');

program.commandsGroup('Steer:');
sending('comment', 'tell the agents something, at any time', 'what they should know');
sending('pause', 'hold the task after its running step', 'why');
sending('land', 'put approved work on its base branch, as one commit');
sending('reopen', 'have a finished task go on', 'what to change');
sending('close', 'stop the task now, whatever it is doing', 'why').option('--merged', 'end it as merged');
command(
  'learn <id>',
  "turn a task's reviews into lessons for later prompts",
  async () => (await import('./commands/learn.js')).learn,
).option('--global', 'keep them for all of your repositories');

program.commandsGroup('Operate:');
command(
  'up',
  'start the embedded server and a worker, and print their addresses',
  async () => (await import('./commands/up.js')).up,
)
  .option('--at-login', 'start them at each login too, so that reminders outlive a reboot')
  .option('--no-at-login', 'undo that, and start nothing');
command('down', 'stop them; open tasks go on at the next start', async () => (await import('./commands/down.js')).down);
command(
  'worker',
  'run a worker alone, in the foreground',
  async () => (await import('./commands/worker.js')).worker,
).option('--metrics <[host:]port>', 'serve Prometheus metrics there');
command(
  'serve',
  'serve the web page and its API for a team, in the foreground',
  async () => (await import('./commands/page.js')).serve,
)
  .option('--host <address>', 'where to listen; beyond loopback it needs web.oidc or web.tokens', '127.0.0.1')
  .option('--port <number>', 'the port, or 0 for any free one', wholeNumber, 8080);

for (const subcommand of program.commands) withCommonOptions(subcommand);
