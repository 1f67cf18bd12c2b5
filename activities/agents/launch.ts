import { withoutLocalCode } from '../../host/environment.js';
import { Tail } from '../../host/process/output.js';
import { describeExit, type Exit, type ProcessOptions } from '../../host/process/run.js';
import { locateProgram } from '../../host/programs.js';
import type { Confinement } from '../../host/sandbox/confinement.js';
import { runConfined } from '../../host/sandbox/sandbox.js';
import { commandPastShims } from '../../host/shims.js';
import { scriptsOf } from '../sandbox/scripts.js';
import type { ProgramRun } from './program-run.js';

/** The longest reply, or event in a stream, that is read. */
export const MAX_REPLY_LENGTH = 8 * 1024 * 1024;

export interface Ended extends Exit {
  /** The exit, and the last of standard error. */
  description: string;
}

/**
 * The one way that an agent program starts: in the checkout, with the prompt on standard input. A program that
 * confines its own commands is given no `confinement`.
 */
export async function launch(
  run: ProgramRun,
  [name = '', ...args]: string[],
  options: Pick<ProcessOptions, 'onStdout' | 'interruptFirst' | 'maxLineLength'> &
    Partial<Pick<ProcessOptions, 'onStderr'>>,
  confinement: Confinement | null = null,
): Promise<Ended> {
  const { cwd, signal } = run;
  const isOutside = run.confinement && !confinement;
  const env = isOutside ? withoutLocalCode(run.env) : run.env;
  const program = locateProgram(name, env, cwd);
  const command = [...(isOutside ? await commandPastShims(program, env) : [program]), ...args];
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
