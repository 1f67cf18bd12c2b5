import type { Program } from '../../host/agent-sandbox.js';
import { sandboxProblem } from '../../host/agent-sandbox.js';
import type { ProgramSettings } from '../../project/settings.js';
import type { ProgramRun } from './launch.js';

/** Whether this run gets a sandbox. Where it should and cannot, its transcript says so. */
export async function usesSandbox(program: Program, run: ProgramRun, { sandbox }: ProgramSettings): Promise<boolean> {
  if (!sandbox) return false;
  const problem = await sandboxProblem(program, run.env);
  if (problem) run.log(`[running without a sandbox: ${problem}]`);
  return !problem;
}
