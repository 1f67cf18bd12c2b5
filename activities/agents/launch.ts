import type { Environment } from '../../host/environment.js';
import { Tail } from '../../host/process/output.js';
import { describeExit, type Exit, type ProcessOptions } from '../../host/process/run.js';
import { locateProgram } from '../../host/programs.js';
import type { Confinement } from '../../host/sandbox/confinement.js';
import { runConfined } from '../../host/sandbox/sandbox.js';
import { isSecretName } from '../../host/secrets/names.js';
import type { AgentRun } from '../../project/settings.js';
import { scriptsOf } from '../sandbox/scripts.js';

/** The longest reply, or event in a stream, that is read. */
export const MAX_REPLY_LENGTH = 8 * 1024 * 1024;

/** A run as the programs' adapters see it. */
export interface ProgramRun extends AgentRun {
  /** With the agent's own `env` on top. */
  env: Environment;
  /** Null if the user has turned the sandbox off. */
  confinement: Confinement | null;
  /** The variables that `sandbox.env` lets its commands have. */
  sharedSecrets: string[];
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

/** The variables that an agent program may have, and its commands may not. */
export function secretNames(env: Environment, shared: string[]): string[] {
  return Object.keys(env).filter((name) => /^\w+$/.test(name) && isSecretName(name) && !shared.includes(name));
}
