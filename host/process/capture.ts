import { setTimeout as delay } from 'node:timers/promises';
import { NEVER, untilAborted, withTimeout } from '../abort.js';
import { withoutLocalCode } from '../environment.js';
import type { Call, Collected } from './collect.js';
import { runErrand } from './errands.js';
import { withMark } from './marks.js';
import { describeExit } from './run.js';
import { sweep } from './sweep.js';
import { markPrefix } from './table.js';

export interface CaptureOptions extends Omit<Call, 'command'> {
  timeoutMs: number;
  signal?: AbortSignal;
  /** It does harm if it is cut short, so it runs to its end even if this process is killed. Default: false. */
  mustEnd?: boolean;
}

/**
 * Runs a trusted program for its output, whatever its status. If the signal aborts or time is up,
 * its whole tree is ended and the reason is thrown. After an ordinary end, what it left running
 * stays, such as the connection that ssh shares.
 */
export function capture(command: readonly string[], options: CaptureOptions): Promise<Collected> {
  const { cwd, env = process.env, input, signal = NEVER, timeoutMs, mustEnd } = options;
  return withTimeout(signal, timeoutMs, (limited) =>
    withMark(async (mark) => {
      limited.throwIfAborted();
      const running = runErrand('collect', {
        command: [...(mustEnd ? [] : markPrefix(mark)), ...command],
        cwd,
        env: withoutLocalCode(env),
        input,
      });
      try {
        const { stdout, ...rest } = await untilAborted(limited, running);
        // A Buffer that has been through the spawner is a bare Uint8Array.
        return { ...rest, stdout: Buffer.from(stdout.buffer, stdout.byteOffset, stdout.length) };
      } catch (error) {
        await endTree(mark, running);
        throw error;
      }
    }),
  );
}

/** A program that is only now being started takes its mark a moment later, so one sweep may miss it. */
async function endTree(mark: string, running: Promise<unknown>): Promise<void> {
  const ended = running.catch(() => {}).then(() => true);
  for (let sweeps = 0; sweeps < 20; sweeps++) {
    await sweep(mark);
    if (await Promise.race([ended, delay(100, false, { ref: false })])) return;
  }
}

/** What a program prints, trimmed. It throws unless the program succeeds. */
export async function outputOf(command: readonly string[], options: CaptureOptions): Promise<string> {
  const { stdout, stderr, ...exit } = await capture(command, options);
  if (exit.code === 0) return stdout.toString().trim();
  throw new Error([`${command[0]} ${describeExit(exit)}`, stderr.trim()].filter(Boolean).join(': '));
}
