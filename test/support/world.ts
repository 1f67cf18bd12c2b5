import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { NativeConnection } from '@temporalio/worker';
import { expect, inject, onTestFinished } from 'vitest';
import { connect } from '../../dist/client/index.js';
import { projectAt } from '../../dist/project/project.js';
import { createWorker } from '../../dist/worker/index.js';
import { approves, changesFiles } from './agents.ts';
import { runCli } from './cli.ts';
import { makeRepository, SHARED_SCRATCH, scratch } from './repository.ts';

/**
 * A repository, its configuration, a worker in this process and a client, on the shared server.
 * The agents `coder` and `critic` work and review, unless `config` says otherwise.
 * Commands run in the sandbox, with the scratch folders shared; `sandbox: true` is the default one.
 */
export async function world({
  config = {},
  agents = {},
  files,
  repo = makeRepository(files),
  worker = true,
  stateRoot = scratch(),
  heartbeatMs,
} = {}) {
  const { address } = inject('temporal');
  const taskQueue = `test-${randomUUID()}`;
  const configPath = join(repo.dir, 'lastword.yaml');
  const configure = (given) => {
    const policy = { worker: 'coder', stages: [{ name: 'review', reviewers: ['critic'] }], ...given.policy };
    writeFileSync(configPath, JSON.stringify({ taskQueue, sandbox: SHARED_SCRATCH, ...given, policy }));
  };
  configure(config);
  const env = { TEMPORAL_ADDRESS: address, LASTWORD_STATE_DIR: stateRoot };
  process.env.LASTWORD_STATE_DIR = env.LASTWORD_STATE_DIR;
  const { stateDir } = projectAt(configPath);

  /** Every run of a function agent, in order. */
  const runs = [];
  const functions = Object.entries({ coder: changesFiles, critic: approves, ...agents })
    .filter(([name]) => !config.agents?.[name]?.command && !config.agents?.[name]?.use)
    .map(([name, agent]) => [
      name,
      (run) => {
        runs.push({ ...run, agent: name });
        return agent(run);
      },
    ]);

  /** Returns the function that stops it. */
  const startWorker = async () => {
    const connection = await NativeConnection.connect({ address });
    const started = await createWorker({
      config: configPath,
      agents: Object.fromEntries(functions),
      connection,
      stateDir,
      drainMs: 0,
      heartbeatMs,
    });
    const running = started.run().finally(() => connection.close());
    const stop = () => {
      started.shutdown();
      return running;
    };
    onTestFinished(stop);
    return stop;
  };

  const connection = await Connection.connect({ address });
  onTestFinished(() => connection.close());
  const temporal = new Client({ connection });
  const lastword = await connect({ taskQueue, client: temporal, timeoutMs: 30_000 });
  return {
    repo,
    taskQueue,
    stateDir,
    env,
    temporal,
    lastword,
    runs,
    configure,
    startWorker,
    stopWorker: worker ? await startWorker() : undefined,
    /** Its holds go to `lead`. */
    start: (input = {}) => lastword.start({ request: 'Add a date filter', responsibleUserId: 'lead', ...input }),
    cli: (...args) => runCli(args, { cwd: repo.dir, env }),
    /** The runs in the notation of docs/rules.md: "i0 R s1 R A r6". */
    trace: () =>
      runs
        .map(({ role, phase, round }) => ({ reviewer: 'R', architect: 'A' })[role] ?? `${phase[0]}${round}`)
        .join(' '),
    prompts: (role) => runs.filter((run) => run.role === role).map((run) => run.prompt),
  };
}

/** The state once that hold is open. Fails at once if the task ends instead. */
export async function held(task, number = 1) {
  for await (const event of task.events()) {
    if (event.type === 'hold.opened' && event.hold.number === number) return await task.state();
  }
  return expect.fail(`No hold ${number} opened: ${(await task.state()).outcome}`);
}

export async function eventsOf(task, type) {
  const events = [];
  for await (const event of task.events({ follow: false })) if (!type || event.type === type) events.push(event);
  return events;
}
