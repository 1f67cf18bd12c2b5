import type { Environment } from '../../host/environment.js';
import { Tail } from '../../host/process/output.js';
import { describeExit, type Exit, type ProcessOptions, runProcess } from '../../host/process/run.js';
import { locateProgram } from '../../host/programs.js';
import type { AgentRun } from '../../project/settings.js';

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

/** The one way that an agent program starts: in the checkout, with the prompt on standard input. */
export async function launch(
  run: ProgramRun,
  [name = '', ...args]: string[],
  options: Pick<ProcessOptions, 'onStdout' | 'interruptFirst' | 'maxLineLength'>,
): Promise<Ended> {
  const { cwd, env, signal } = run;
  const command = [locateProgram(name, env, cwd), ...args];
  const stderr = new Tail(2000);
  const onStderr = (block: string): void => {
    run.log(block);
    stderr.add(run.redact(block));
  };
  const exit = await runProcess({ command, cwd, env, input: run.prompt, signal, onStderr, ...options });
  const said = stderr.toString().trim();
  return { ...exit, description: `${describeExit(exit)}${said && `: ${said}`}` };
}
