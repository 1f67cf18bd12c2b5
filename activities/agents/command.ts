import { MAX_LINE_LENGTH, Tail } from '../process/output.js';
import { AgentError } from './errors.js';
import { launch, type ProgramRun } from './launch.js';
import { trailingJson } from './trailing-json.js';

/** EX_TEMPFAIL, of sysexits.h. */
const RATE_LIMITED = 75;

export async function runCommand(
  run: ProgramRun,
  agent: { command: string[]; env: Record<string, string> },
): Promise<unknown> {
  const stdout = new Tail(MAX_LINE_LENGTH);
  const ended = await launch(run, agent.command, { ...run.env, ...agent.env }, (block) => {
    run.log(block);
    stdout.add(block);
  });
  if (ended.code !== 0)
    throw new AgentError(ended.code === RATE_LIMITED ? 'rate_limit' : 'transient', ended.description);
  return trailingJson(stdout.toString());
}
