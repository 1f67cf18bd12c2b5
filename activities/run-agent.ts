import type { BranchChange, Brief, RunResult } from '../contract/index.js';
import { LIMITS } from '../contract/index.js';
import { openStore } from '../host/git/store.js';
import type { Job } from '../project/settings.js';
import { messageOf, shorten } from '../text/index.js';
import { AgentError } from './agents/errors.js';
import { AgentTry } from './workspace/agent-try.js';
import { updateBranch, updateBranchForWorker } from './workspace/branch/update.js';
import { Checkout } from './workspace/checkout/checkout.js';
import { SetupError } from './workspace/checkout/copy.js';

const NO_RETRY = { attempts: 1, backoffMs: 0, fallback: null };

/** One try of one agent, in a checkout of its own. A failure is a result: what follows it is for the rules to say. */
export async function runAgent(job: Job, brief: Brief): Promise<RunResult | BranchChange> {
  const { position, role } = brief;
  const store = await openStore(job.settings, job);
  const branch = await (role === 'worker' ? updateBranchForWorker : updateBranch)(store, position);
  if (branch.kind !== 'current') return branch;

  const agent = job.settings.agents.get(brief.agent);
  if (!agent) return failed(job, new AgentError('permanent', "it is not in this worker's configuration"));
  const checkout = await Checkout.acquire(store, job.settings.stateDir, position, role === 'worker' ? 'work' : 'read');
  const attempt = new AgentTry(job, agent, checkout);
  try {
    return brief.role === 'worker' ? await attempt.work(brief, branch.tip) : await attempt.read(brief);
  } catch (error) {
    const result = failed(job, asFailure(error), attempt);
    if (error instanceof AgentError) await attempt.keepLeftovers(result.failure.message);
    return result;
  } finally {
    await attempt.end();
  }
}

function asFailure(error: unknown): AgentError {
  if (error instanceof AgentError) return error;
  return new AgentError(error instanceof SetupError ? 'setup' : 'engine', messageOf(error));
}

function failed(job: Job, error: AgentError, attempt?: AgentTry): Extract<RunResult, { kind: 'failed' }> {
  const message = shorten(job.redact(error.message), LIMITS.causeBytes);
  return {
    kind: 'failed',
    failure: { kind: error.kind, message, resetsAtMs: error.resetsAt?.getTime() || undefined },
    retry: attempt?.agent.retry ?? NO_RETRY,
    usage: attempt?.usage ?? null,
  };
}
