import { resolve } from 'node:path';
import which from 'which';
import type { Environment } from '../environment.js';
import { Tail } from '../process/output.js';
import { describeExit, type Exit, runProcess } from '../process/run.js';
import type { AgentRun } from '../settings.js';
import { AgentError } from './errors.js';

/** A run as the programs' adapters see it. */
export interface ProgramRun extends AgentRun {
  env: Environment;
  redact(text: string): string;
  /** The program refused the agent something. If the files are then unchanged, that is a failure and not a stall. */
  reportDenial(what: string): void;
}

export interface Ended extends Exit {
  /** The exit, and the last of standard error. */
  description: string;
}

export function findProgram(name: string, env: NodeJS.ProcessEnv, cwd: string): string | null {
  return which.sync(name.includes('/') ? resolve(cwd, name) : name, { path: env.PATH, nothrow: true });
}

/** The one way that an agent program starts: in the checkout, with the prompt on standard input. */
export async function launch(
  run: ProgramRun,
  command: string[],
  env: Environment,
  onStdout: (block: string) => void,
): Promise<Ended> {
  const [name = ''] = command;
  if (!findProgram(name, env, run.cwd))
    throw new AgentError('permanent', `the program "${name}" was not found, or is not executable`);
  const stderr = new Tail(2000);
  const onStderr = (block: string): void => {
    run.log(block);
    stderr.add(run.redact(block));
  };
  const exit = await runProcess({
    command,
    cwd: run.cwd,
    env,
    input: run.prompt,
    signal: run.signal,
    onStdout,
    onStderr,
  });
  const said = stderr.toString().trim();
  return { ...exit, description: `${describeExit(exit)}${said && `: ${said}`}` };
}

/** Reads a stream of JSON lines. Programs add events and print stray text, so what `schema` does not know is passed over. */
export function jsonLines<Event>(
  schema: { safeParse(value: unknown): { data?: Event } },
  onEvent: (event: Event) => void,
): (block: string) => void {
  return (block) => {
    for (const [line] of block.matchAll(/(?<![^\n])\{[^\n]*/g)) {
      const event = schema.safeParse(parseJson(line)).data;
      if (event) onEvent(event);
    }
  };
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
