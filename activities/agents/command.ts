import { Tail } from '../../host/process/output.js';
import { adviceFor } from '../../host/sandbox/advice.js';
import { scriptsOf } from '../sandbox/scripts.js';
import { AgentError } from './errors.js';
import { trailingJson } from './json.js';
import { launch, MAX_REPLY_LENGTH } from './launch.js';
import type { ProgramRun } from './program-run.js';

/** EX_TEMPFAIL, of sysexits.h. */
const RATE_LIMITED = 75;

export async function runCommand(
  run: ProgramRun,
  { name, command }: { name: string; command: string[] },
): Promise<unknown> {
  const { confinement } = run;
  const env = { ...run.env, ...run.commandEnv };
  const stdout = new Tail(MAX_REPLY_LENGTH);
  const onStdout = (block: string): void => {
    run.log(block);
    stdout.add(block);
  };
  const { code, description } = await launch({ ...run, env }, command, { onStdout }, confinement);
  if (code === 0) return trailingJson(stdout.toString());
  if (code === RATE_LIMITED) throw new AgentError('rate_limit', description);
  const text = `${stdout.toString().slice(-2000)}\n${description}`;
  const scripts = scriptsOf(command);
  const advice = confinement
    ? await adviceFor({ confinement: { ...confinement, scripts }, env, text, key: `agents.${name}.sandbox` })
    : [];
  throw new AgentError('transient', [description, ...advice].join('\n'));
}
