import { stripVTControlCharacters } from 'node:util';
import type { ShellLine } from '../../contract/index.js';
import { LIMITS } from '../../contract/index.js';
import { withTimeout } from '../../host/abort.js';
import type { Environment } from '../../host/environment.js';
import { Tail } from '../../host/process/output.js';
import { describeExit, runProcess } from '../../host/process/run.js';
import type { RunLog } from '../../project/run-log.js';
import type { Job } from '../../project/settings.js';
import { describeDuration } from '../../text/index.js';

export interface ShellResult {
  /** How it failed, or null if it passed. */
  failure: string | null;
  output: string;
  ms: number;
}

/** Runs `setup` or a check. */
export async function runShellLine(
  job: Job,
  log: RunLog,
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
  const failure = await withTimeout(job.signal, line.timeoutMs, async (signal, timedOut) => {
    const exit = await runProcess({
      command: ['/bin/sh', '-c', line.run],
      cwd,
      env,
      signal,
      onStdout: onOutput,
      onStderr: onOutput,
    });
    if (timedOut()) return `timed out after ${describeDuration(line.timeoutMs)}`;
    return exit.code === 0 ? null : describeExit(exit);
  });
  job.signal.throwIfAborted();
  log.write(`[${failure ?? 'passed'}]`);
  return {
    failure,
    output: stripVTControlCharacters(tail.toString()).trim(),
    ms: Math.round(performance.now() - started),
  };
}
