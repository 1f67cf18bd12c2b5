import { mkdir } from 'node:fs/promises';
import { messageOf } from '../../text/words.js';
import { type Exit, runProcess } from '../process/run.js';
import { ensureBubblewrap } from './bubblewrap.js';
import { type Confinement, NoSandboxError } from './confinement.js';
import { type ConfinedOptions, enter } from './enter.js';
import { selfTest } from './self-test.js';

const LINUX = process.platform === 'linux';

/** Only success is remembered, so that a machine that has been mended needs no restart. */
let proven: Promise<string> | undefined;

/** The program that confines, once it has passed its self-test. Otherwise a `NoSandboxError`. */
export function requireSandbox(): Promise<string> {
  proven ??= findAndProve().catch((cause: unknown) => {
    proven = undefined;
    throw new NoSandboxError('There is no sandbox on this machine', messageOf(cause));
  });
  return proven;
}

async function findAndProve(): Promise<string> {
  const program = LINUX ? await ensureBubblewrap(() => {}) : '/usr/bin/sandbox-exec';
  await selfTest((confinement, options) => enter(program, confinement, options));
  return program;
}

/** `runProcess`, in a sandbox. Null is the user's `sandbox: false`, and the only way to run without one. */
export async function runConfined(confinement: Confinement | null, options: ConfinedOptions): Promise<Exit> {
  if (!confinement) return await runProcess(options);
  const [program] = await Promise.all([requireSandbox(), makeWritableFolders(confinement)]);
  return await enter(program, confinement, options);
}

/** Only what exists can be opened for writing. A path that is a file already stays one. */
export async function makeWritableFolders({ added }: Confinement): Promise<void> {
  await Promise.all(added.write.map((path) => mkdir(path, { recursive: true, mode: 0o700 }).catch(() => {})));
}
