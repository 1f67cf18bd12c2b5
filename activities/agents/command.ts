import { Tail } from '../../host/process/output.js';
import { AgentError } from './errors.js';
import { trailingJson } from './json.js';
import { launch, MAX_REPLY_LENGTH, type ProgramRun } from './launch.js';

/** EX_TEMPFAIL, of sysexits.h. */
const RATE_LIMITED = 75;

export async function runCommand(run: ProgramRun, command: string[]): Promise<unknown> {
  const stdout = new Tail(MAX_REPLY_LENGTH);
  const onStdout = (block: string): void => {
    run.log(block);
    stdout.add(block);
  };
  const ended = await launch(run, command, { onStdout });
  if (ended.code !== 0)
    throw new AgentError(ended.code === RATE_LIMITED ? 'rate_limit' : 'transient', ended.description);
  return trailingJson(stdout.toString());
}
