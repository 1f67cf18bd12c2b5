import { stripVTControlCharacters } from 'node:util';
import type { ShellLine, ShellResult } from '../../contract/index.js';
import { LIMITS } from '../../contract/index.js';
import { withTimeout } from '../../host/abort.js';
import type { Environment } from '../../host/environment.js';
import { Tail } from '../../host/process/output.js';
import { describeExit, runProcess } from '../../host/process/run.js';
import type { RunLog } from '../../project/run-log.js';
import type { Job } from '../../project/settings.js';
import { describeDuration } from '../../text/index.js';

/** The shell's statuses for a program that is not executable, or not found. */
const CANNOT_START: (number | null)[] = [126, 127];

/** Runs a line of `setup`, `format` or `checks`. */
export async function runShellLine(
  job: Job,
  log: Pick<RunLog, 'write'>,
  line: ShellLine,
  cwd: string,
  env: Environment,
): Promise<ShellResult> {
  const started = performance.now();
  const tail = new Tail(LIMITS.checkOutputBytes);
  const onOutput = (block: string): void => {
    log.write(block);
    tail.add(job.redact(block));
  };
  log.write(`$ ${line.run}`);
  const ended = await withTimeout(
    job.signal,
    line.timeoutMs,
    async (signal, timedOut): Promise<Pick<ShellResult, 'failure' | 'fault'>> => {
      const exit = await runProcess({
        command: ['/bin/sh', '-c', line.run],
        cwd,
        env,
        signal,
        onStdout: onOutput,
        onStderr: onOutput,
      });
      if (timedOut()) return { failure: `timed out after ${describeDuration(line.timeoutMs)}`, fault: 'timeout' };
      if (exit.code === 0) return { failure: null };
      return { failure: describeExit(exit), fault: CANNOT_START.includes(exit.code) ? 'cannot_start' : undefined };
    },
  );
  job.signal.throwIfAborted();
  log.write(`[${ended.failure ?? 'passed'}]`);
  return {
    ...ended,
    output: stripVTControlCharacters(tail.toString()).trim(),
    ms: Math.round(performance.now() - started),
  };
}
