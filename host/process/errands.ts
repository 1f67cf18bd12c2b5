import { createRequire } from 'node:module';
import type { Tinypool } from 'tinypool';
import { type Environment, workerEnvironment } from '../environment.js';
import type { View } from '../sandbox/access.js';
import type { Confinement } from '../sandbox/confinement.js';
import { viewOf } from '../sandbox/view.js';
import { collect } from './collect.js';
import { isAlive, markedProcesses } from './table.js';

/**
 * What blocks a large process. Starting a program copies the starter's page tables, which takes a
 * Temporal worker longer than most git commands run; and the others are many small reads.
 * The spawner has no variables of its own, so an errand must be given those that it needs.
 */
export const ERRANDS = { collect, isAlive, markedProcesses, viewOf };

type Errands = typeof ERRANDS;
export type Errand = keyof Errands;

let spawner: Tinypool | undefined;

/** From now on, errands are run by a small process of their own. */
export async function startSpawner(): Promise<void> {
  const { Tinypool } = await import('tinypool');
  spawner ??= new Tinypool({
    filename: createRequire(import.meta.url).resolve('#spawner'),
    runtime: 'child_process',
    serialization: 'advanced',
    execArgv: [],
    minThreads: 1,
    maxThreads: 1,
    concurrentTasksPerWorker: 1000,
  });
}

export async function runErrand<Name extends Errand>(
  name: Name,
  argument: Parameters<Errands[Name]>[0],
): Promise<Awaited<ReturnType<Errands[Name]>>> {
  return await (spawner?.run({ name, argument }) ?? ERRANDS[name](argument as never));
}

/** What a run with `env` sees of this machine. */
export function viewFor(confinement: Confinement, env: Environment): Promise<View> {
  return runErrand('viewOf', { confinement, env, starter: { env: workerEnvironment(), cwd: process.cwd() } });
}
