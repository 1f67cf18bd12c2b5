import type { Environment } from '../../host/environment.js';
import type { Confinement } from '../../host/sandbox/confinement.js';
import type { AgentRun } from '../../project/settings.js';
import { AgentError } from './errors.js';

/** A run as the programs' adapters see it. */
export interface ProgramRun extends AgentRun {
  /** With the agent's own `env` on top. */
  env: Environment;
  /** More variables, for what runs in the sandbox. A program that starts outside it must not have them itself. */
  commandEnv: Environment;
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
