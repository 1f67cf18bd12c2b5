import { spawn } from 'node:child_process';
import { Tail } from './output.js';

export interface Call {
  command: string[];
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
}

export interface Collected {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: Buffer;
  stderr: string;
}

const MAX_OUTPUT_BYTES = 2 ** 28;
const MAX_ERROR_BYTES = 64 * 1024;

/** The part of `capture` that the spawner can do. It has no limit of its own, so use that instead. */
export function collect({ command: [file = '', ...args], cwd, env, input }: Call): Promise<Collected> {
  return new Promise((resolve, reject) => {
    // In a session of its own, a Ctrl-C that asks the worker to drain does not reach it.
    const child = spawn(file, args, { cwd, env, detached: true });
    const stdout: Buffer[] = [];
    const stderr = new Tail(MAX_ERROR_BYTES);
    let bytes = 0;
    child.stdout.on('data', (chunk: Buffer) => {
      stdout.push(chunk);
      bytes += chunk.length;
      if (bytes > MAX_OUTPUT_BYTES) child.stdout.destroy(new Error('it printed more than 256 MB'));
    });
    child.stdout.on('error', reject);
    child.stderr.setEncoding('utf8').on('data', (text: string) => stderr.add(text));
    // A program is free to exit without reading its input.
    child.stdin.on('error', () => {}).end(input);
    child.on('error', (error: NodeJS.ErrnoException) =>
      reject(error.code === 'ENOENT' ? new Error(`the folder ${cwd} is missing`) : error),
    );
    child.on('close', (code, signal) =>
      resolve({ code, signal, stdout: Buffer.concat(stdout), stderr: stderr.toString() }),
    );
  });
}
