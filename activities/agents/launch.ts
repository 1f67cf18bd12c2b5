import { resolve } from 'node:path';
import which from 'which';
import type { Environment } from '../environment.js';
import { Tail } from '../process/output.js';
import { describeExit, type Exit, type ProcessOptions, runProcess } from '../process/run.js';
import type { AgentRun } from '../settings.js';
import { AgentError } from './errors.js';

/** The longest reply, or event in a stream, that is read. */
export const MAX_REPLY_LENGTH = 8 * 1024 * 1024;

/** A run as the programs' adapters see it. */
export interface ProgramRun extends AgentRun {
  /** With the agent's own `env` on top. */
  env: Environment;
  redact(text: string): string;
  /** The program refused the agent something. If the files are then unchanged, that is a failure and not a stall. */
  reportDenial(what: string): void;
}

/** Who hears what a program's stream says. */
export type Listener = Pick<ProgramRun, 'log' | 'reportUsage' | 'redact'>;

export interface Ended extends Exit {
  /** The exit, and the last of standard error. */
  description: string;
}

export function findProgram(name: string, env: NodeJS.ProcessEnv, cwd: string): string | null {
  return which.sync(name.includes('/') ? resolve(cwd, name) : name, { path: env.PATH, nothrow: true });
}

/** The path is absolute, so that a relative entry in PATH cannot lead to a program that a worker left in the checkout. */
export function requireProgram(name: string, env: NodeJS.ProcessEnv, cwd: string): string {
  const path = findProgram(name, env, cwd);
  if (!path) throw new AgentError('permanent', `the program "${name}" was not found, or is not executable`);
  return resolve(path);
}

/** The one way that an agent program starts: in the checkout, with the prompt on standard input. */
export async function launch(
  run: ProgramRun,
  [name = '', ...args]: string[],
  options: Pick<ProcessOptions, 'onStdout' | 'interruptFirst' | 'maxLineLength'>,
): Promise<Ended> {
  const { cwd, env, signal } = run;
  const command = [requireProgram(name, env, cwd), ...args];
  const stderr = new Tail(2000);
  const onStderr = (block: string): void => {
    run.log(block);
    stderr.add(run.redact(block));
  };
  const exit = await runProcess({ command, cwd, env, input: run.prompt, signal, onStderr, ...options });
  const said = stderr.toString().trim();
  return { ...exit, description: `${describeExit(exit)}${said && `: ${said}`}` };
}
