import { stripVTControlCharacters } from 'node:util';
import type { ShellLine, ShellResult } from '../../contract/index.js';
import { LIMITS } from '../../contract/index.js';
import { withTimeout } from '../../host/abort.js';
import { Tail } from '../../host/process/output.js';
import { describeExit } from '../../host/process/run.js';
import { adviceFor } from '../../host/sandbox/advice.js';
import { runConfined } from '../../host/sandbox/sandbox.js';
import { describeDuration } from '../../text/index.js';
import type { LineRole } from '../environment.js';
import type { LineSurroundings } from '../sandbox/line.js';
import { inTurn, surroundingsOfLine } from '../sandbox/line.js';
import type { Workspace } from './checkout/provision.js';

/** The shell's statuses for a program that is not executable, or not found. */
const CANNOT_START: (number | null)[] = [126, 127];

/** Runs a line of `setup`, `format` or `checks`. */
export async function runLine(workspace: Workspace, role: LineRole, line: ShellLine): Promise<ShellResult> {
  const { job, log } = workspace;
  const surroundings = await surroundingsOfLine(workspace, role, line);
  log.write(`$ ${line.run}`);
  const result = await inTurn(job, role, line, () => runToEnd(workspace, line, surroundings));
  job.signal.throwIfAborted();
  log.write(`[${result.failure ?? 'passed'}]`);

  const { confinement, env, withheld } = surroundings;
  if (!result.failure || !confinement) return result;
  const advice = job.redact(
    (await adviceFor({ confinement, env, withheld, text: `${line.run}\n${result.output}` })).join('\n'),
  );
  if (!advice) return result;
  log.write(advice);
  return { ...result, advice, output: `${result.output}\n\n${advice}`.trim() };
}

async function runToEnd(
  { job, log }: Workspace,
  { timeoutMs }: ShellLine,
  { confinement, command, cwd, env }: LineSurroundings,
): Promise<ShellResult> {
  const started = performance.now();
  const tail = new Tail(LIMITS.checkOutputBytes);
  const onOutput = (block: string): void => {
    log.write(block);
    tail.add(job.redact(block));
  };
  const ended = await withTimeout(
    job.signal,
    timeoutMs,
    async (signal, timedOut): Promise<Pick<ShellResult, 'failure' | 'fault'>> => {
      const exit = await runConfined(confinement, {
        command,
        cwd,
        env,
        signal,
        onStdout: onOutput,
        onStderr: onOutput,
      });
      if (timedOut()) return { failure: `timed out after ${describeDuration(timeoutMs)}`, fault: 'timeout' };
      if (exit.code === 0) return { failure: null };
      return { failure: describeExit(exit), fault: CANNOT_START.includes(exit.code) ? 'cannot_start' : undefined };
    },
  );
  return {
    ...ended,
    output: stripVTControlCharacters(tail.toString()).trim(),
    ms: Math.round(performance.now() - started),
  };
}
