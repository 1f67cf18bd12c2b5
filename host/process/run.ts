import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { onAbort } from '../abort.js';
import { withMark } from './marks.js';
import { readBlocks } from './output.js';
import { sendSignal, sweep } from './sweep.js';
import { groupMarkPrefix, markPrefix } from './table.js';

const INTERRUPT_MS = 1000;

export interface ProcessOptions {
  command: readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  input?: string | Readable;
  /** Stops the process. The promise still resolves, once the whole tree has ended. */
  signal: AbortSignal;
  /** Stops it with SIGINT at first, for a program that then says what it has spent. */
  interruptFirst?: boolean;
  /** The command starts another, as bubblewrap does, and passes on no signal. */
  isWrapper?: boolean;
  /** The longest line of standard output that is handed on whole. Default: 256 KB. */
  maxLineLength?: number;
  onStdout(block: string): void;
  onStderr(block: string): void;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `was killed by ${signal}` : `exited with status ${code}`;
}

/** Runs a program to its end. No descendant outlives it, and none outlives this process. */
export function runProcess(options: ProcessOptions): Promise<Exit> {
  const { command, cwd, env, input, signal, interruptFirst, onStdout, onStderr } = options;
  return withMark(async (mark) => {
    if (signal.aborted) return { code: null, signal: 'SIGTERM' };
    const [shell = '', ...args] = [...markPrefix(mark), ...groupMarkPrefix(mark), ...command];
    const child = spawn(shell, args, { cwd, env, detached: true });
    await once(child, 'spawn');
    const group = -(child.pid as number);
    const closed = new Promise((resolve) => child.on('close', resolve));
    readBlocks(child.stdout, onStdout, options.maxLineLength);
    readBlocks(child.stderr, onStderr);
    // A program is free to exit without reading its input.
    child.stdin.on('error', () => {});
    if (typeof input === 'object') input.pipe(child.stdin);
    else child.stdin.end(input);

    const stop = async (): Promise<void> => {
      if (interruptFirst && child.kill('SIGINT')) await Promise.race([closed, delay(INTERRUPT_MS)]);
      await sweep(mark, { wrapper: options.isWrapper ? child.pid : undefined });
      child.kill('SIGKILL');
    };
    const forget = onAbort(signal, stop);
    const [code, exitSignal] = await once(child, 'exit');
    forget();

    await sweep(mark);
    sendSignal(group, 'SIGKILL');
    // Whatever still holds the output open is out of reach, and is not waited for.
    const impatience = setTimeout(() => {
      child.stdout.destroy();
      child.stderr.destroy();
    }, 1000);
    await closed;
    clearTimeout(impatience);
    return { code, signal: exitSignal };
  });
}
