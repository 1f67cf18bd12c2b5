import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { RunUsage } from '../../contract/index.js';
import { withTimeout } from '../../host/abort.js';
import type { RunLog } from '../../project/run-log.js';
import type { Agent, AgentFunction, AgentRun, Job } from '../../project/settings.js';
import { describeDuration } from '../../text/index.js';
import { surroundingsOfAgent } from '../sandbox/agent.js';
import { runClaude } from './claude.js';
import { runCodex } from './codex.js';
import { runCommand } from './command.js';
import { AgentError, asAgentError } from './errors.js';
import type { ProgramRun } from './program-run.js';

export type Assignment = Omit<AgentRun, 'signal' | 'log' | 'reportUsage'>;

/** How a try ended. `reply` is not yet validated, but holds no secret. */
export interface Invocation {
  usage: RunUsage;
  reply?: unknown;
  error?: AgentError;
  denial?: string;
  /** A function that ignored its signal, and may still be writing in the checkout. */
  straggler?: Promise<unknown>;
}

/** One try of an agent of any kind. */
export async function invoke(job: Job, agent: Agent, assignment: Assignment, log: RunLog): Promise<Invocation> {
  const started = performance.now();
  const result: Invocation = { usage: { ms: 0, inputTokens: null, outputTokens: null, usd: null } };
  await log.keepPrompt(assignment.prompt);

  await withTimeout(job.signal, agent.timeoutMs, async (signal, timedOut) => {
    const run: AgentRun = {
      ...assignment,
      signal,
      log: log.write,
      reportUsage: (usage) => takeUsage(result.usage, usage),
    };
    const reportDenial = (what: string): void => {
      result.denial = what;
    };
    try {
      const reply = await (agent.kind === 'function'
        ? runFunction(run, agent.run, result)
        : runProgram(
            { ...run, ...(await surroundingsOfAgent(job, agent, run)), redact: job.redact, reportDenial },
            agent,
          ));
      // A program may exit 0 when it is told to stop, with its work half done.
      signal.throwIfAborted();
      result.reply = redactReply(job, reply);
    } catch (error) {
      if (signal.aborted)
        result.error = new AgentError(
          'transient',
          timedOut() ? `timed out after ${describeDuration(agent.timeoutMs)}` : 'stopped',
        );
      else result.error = asAgentError(error);
    }
  });
  return { ...result, usage: { ...result.usage, ms: Math.round(performance.now() - started) } };
}

function runProgram(run: ProgramRun, agent: Exclude<Agent, { kind: 'function' }>): Promise<unknown> {
  switch (agent.kind) {
    case 'claude':
      return runClaude(run, agent);
    case 'codex':
      return runCodex(run, agent);
    case 'command':
      return runCommand(run, agent);
  }
}

/** A function cannot be killed. Once told to stop it has a moment to do so, and is then left behind. */
async function runFunction(run: AgentRun, agent: AgentFunction, result: Invocation): Promise<unknown> {
  run.signal.throwIfAborted();
  const abandoned = once(run.signal, 'abort').then(() => delay(2000));
  const call = (async () => agent(run))();
  result.straggler = call.catch(() => {}).then(() => delete result.straggler);
  return await Promise.race([call, abandoned]);
}

function takeUsage(usage: RunUsage, reported: Partial<RunUsage>): void {
  for (const key of ['inputTokens', 'outputTokens', 'usd'] as const) {
    const value = reported[key];
    if (typeof value === 'number' && Number.isFinite(value) && value >= 0) usage[key] = value;
  }
}

function redactReply({ redact }: Job, reply: unknown): unknown {
  // A secret that happens to be spelled like a verdict must not turn a good reply into a bad one.
  const hide = (key: string, value: unknown): unknown =>
    typeof value === 'string' && key !== 'verdict' && key !== 'severity' ? redact(value) : value;
  return reply === undefined || reply === null ? undefined : JSON.parse(JSON.stringify(reply, hide));
}
