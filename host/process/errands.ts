import { createRequire } from 'node:module';
import type { Tinypool } from 'tinypool';
import { viewOf } from '../sandbox/view.js';
import { collect } from './collect.js';
import { isAlive, markedProcesses } from './table.js';

/**
 * What blocks a large process. Starting a program copies the starter's page tables, which takes a
 * Temporal worker longer than most git commands run; and the others are many small reads.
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
