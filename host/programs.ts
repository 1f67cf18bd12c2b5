import { resolve } from 'node:path';
import which from 'which';

/** Programs whose real program is the file that they are given. */
export const INTERPRETER = /^(node|tsx|deno|bun|python[\d.]*|ruby|perl|(ba|z|da)?sh)$/;

export function findProgram(name: string, env: NodeJS.ProcessEnv, cwd: string): string | null {
  return which.sync(name.includes('/') ? resolve(cwd, name) : name, { path: env.PATH, nothrow: true });
}

export class MissingProgramError extends Error {}

/** The path is absolute, so that a relative entry in PATH cannot lead to a program that a worker left in the checkout. */
export function locateProgram(name: string, env: NodeJS.ProcessEnv, cwd: string): string {
  const path = findProgram(name, env, cwd);
  if (!path) throw new MissingProgramError(`the program "${name}" was not found, or is not executable`);
  return resolve(path);
}
