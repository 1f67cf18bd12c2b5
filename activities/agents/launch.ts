import type { Environment } from '../../host/environment.js';
import { Tail } from '../../host/process/output.js';
import { describeExit, type Exit, type ProcessOptions } from '../../host/process/run.js';
import { locateProgram } from '../../host/programs.js';
import type { Confinement } from '../../host/sandbox/confinement.js';
import { runConfined } from '../../host/sandbox/sandbox.js';
import type { AgentRun } from '../../project/settings.js';
import { scriptsOf } from '../sandbox/scripts.js';
import { AgentError } from './errors.js';

/** The longest reply, or event in a stream, that is read. */
export const MAX_REPLY_LENGTH = 8 * 1024 * 1024;

/** A run as the programs' adapters see it. */
export interface ProgramRun extends AgentRun {
  /** With the agent's own `env` on top. */
  env: Environment;
  /** Null if the user has turned the sandbox off. */
  confinement: Confinement | null;
  /** Whether a variable is one that the program may have, and its commands may not. */
  isWithheld(name: string, value: string): boolean;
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

/** The one way that an agent program starts: in the checkout, with the prompt on standard input. A program that confines its own commands is given no `confinement`. */
export async function launch(
  run: ProgramRun,
  [name = '', ...args]: string[],
  options: Pick<ProcessOptions, 'onStdout' | 'interruptFirst' | 'maxLineLength'> &
    Partial<Pick<ProcessOptions, 'onStderr'>>,
  confinement: Confinement | null = null,
): Promise<Ended> {
  const { cwd, env, signal } = run;
  const command = [locateProgram(name, env, cwd), ...args];
  const stderr = new Tail(2000);
  const onStderr = (block: string): void => {
    run.log(block);
    stderr.add(run.redact(block));
    options.onStderr?.(block);
  };
  const exit = await runConfined(confinement && { ...confinement, scripts: scriptsOf(command) }, {
    command,
    cwd,
    env,
    input: run.prompt,
    signal,
    ...options,
    onStderr,
  });
  const said = stderr.toString().trim();
  return { ...exit, description: `${describeExit(exit)}${said && `: ${said}`}` };
}

export function withheldNames({ isWithheld }: ProgramRun, env: Environment): string[] {
  return Object.entries(env).flatMap(([name, value]) => (isWithheld(name, value) ? name : []));
}

/** These would take the sandbox away, while the task's account said that there was one. */
export function refuseArgs({ confinement }: ProgramRun, args: string[], replacesSandbox: RegExp): void {
  const flag = confinement && args.map((arg) => replacesSandbox.exec(arg)?.[0]).find(Boolean);
  if (flag)
    throw new AgentError(
      'permanent',
      `"${flag}" in its "args" would replace its sandbox. Remove that, and open what it needs under its "sandbox"`,
    );
}
