import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { logsDir } from '../../dist/project/state-directory.js';
import { MAIN } from '../support/cli.ts';
import { eventsOf } from '../support/world.ts';

/** A `command` agent that runs a shell script, and does not wait long between tries. */
export const sh = (script, settings) => ({ command: ['sh', '-c', script], backoff: '1ms', ...settings });

export const APPROVE = `echo '{"verdict":"approved","summary":"Good."}'`;

export const NOBODY = { responsibleUserId: undefined };

/** Every try, as its agent's name, with a ! if it failed. */
export async function tries(task) {
  return (await eventsOf(task, 'run.finished')).map(({ agent, failure }) => `${agent}${failure ? '!' : ''}`).join(' ');
}

export async function firstEvent(task, type) {
  for await (const event of task.events()) if (event.type === type) return event;
  throw new Error(`The task ended with no ${type}`);
}

/** The contents of a task's log files whose names end with `suffix`, oldest first. */
export function logFiles(stateDir, task, suffix = '') {
  const dir = logsDir(stateDir, task.id);
  const names = readdirSync(dir).filter((name) => name.endsWith(suffix));
  return names.sort().map((name) => readFileSync(join(dir, name), 'utf8'));
}

/** `lastword worker` for a world that has none, in a process of its own. `wrapper` goes before its command. */
export function spawnWorker({ repo, env }, { variables = {}, wrapper = [] } = {}) {
  const [file, ...args] = [...wrapper, process.execPath, MAIN, 'worker'];
  const worker = spawn(file, args, { cwd: repo.dir, env: { ...process.env, ...env, ...variables } });
  let output = '';
  for (const stream of [worker.stdout, worker.stderr]) {
    stream.on('data', (text) => {
      output += text;
    });
  }
  onTestFinished(() => worker.kill('SIGKILL') && once(worker, 'exit'));
  return { worker, output: () => output };
}
