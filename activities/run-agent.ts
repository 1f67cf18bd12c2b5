import type { Brief, RunResult, SlowActivities, WorkerBrief } from '../contract/index.js';
import { LIMITS } from '../contract/index.js';
import { openStore, type Store } from '../host/git/store.js';
import type { Job } from '../project/settings.js';
import { messageOf, shorten } from '../text/index.js';
import { AgentError } from './agents/errors.js';
import { AgentTry } from './workspace/agent-try.js';
import type { Merge } from './workspace/branch/base.js';
import { baseStatusOf, lookAtBase, mergeWithTip, newBaseTip } from './workspace/branch/base.js';
import { updateBranch, updateBranchForWorker } from './workspace/branch/update.js';
import { Checkout } from './workspace/checkout/checkout.js';
import { SetupError } from './workspace/checkout/copy.js';
import { awaitsCommit } from './workspace/commit/uncommitted-run.js';

const NO_RETRY = { attempts: 1, backoffMs: 0, fallback: null };

/** One try of one agent, in a checkout of its own. A failure is a result: what follows it is for the rules to say. */
export async function runAgent(job: Job, given: Brief): ReturnType<SlowActivities['runAgent']> {
  const store = await openStore(job.settings, job);
  const branch = await (given.role === 'worker' ? updateBranchForWorker : updateBranch)(store, given.position);
  if (branch.kind !== 'current') return branch;

  // The run may have waited long for its slot.
  const merge = given.role === 'worker' ? await mergeFor(store, given) : undefined;
  if (given.role === 'reviewer' || (given.role === 'worker' && given.phase === 'merge' && !merge)) {
    const baseStatus = await baseStatusOf(store, given.position);
    if (given.role === 'worker' || baseStatus.conflicts.length > 0) return { kind: 'base', baseStatus };
  }
  const base = merge && (await store.resolve(merge.theirs));
  const brief = base ? { ...given, position: { ...given.position, base, foundation: null } } : given;
  const result = await tryAgent(job, store, brief, branch.tip, merge);
  if (result.kind === 'failed') return result;
  const head = result.kind === 'worked' ? result.head : brief.position.head;
  return { ...result, ...(await lookAtBase(job, { ...brief.position, head })) };
}

async function mergeFor(store: Store, brief: WorkerBrief): Promise<Merge | undefined> {
  const { merge: when, position } = brief;
  // A run that has been paid for is committed first, on the base that it had.
  const tip = when === 'never' || awaitsCommit(brief) ? undefined : await newBaseTip(store, position);
  // A commit that the remote refused may be on another host.
  if (!tip || !(await store.lookUpOften(`${position.head.commit}^{commit}`))[0]) return undefined;
  const merge = await mergeWithTip(store, position, tip);
  return when === 'always' || merge.conflicts.length > 0 ? merge : undefined;
}

async function tryAgent(job: Job, store: Store, brief: Brief, tip: string | null, merge?: Merge): Promise<RunResult> {
  const { position, role } = brief;
  const agent = job.settings.agents.get(brief.agent);
  if (!agent) return failed(job, new AgentError('permanent', "it is not in this worker's configuration"));
  const checkout = await Checkout.acquire(store, job.settings.stateDir, position, role === 'worker' ? 'work' : 'read');
  const attempt = new AgentTry(job, agent, checkout);
  try {
    return brief.role === 'worker' ? await attempt.work(brief, tip, merge) : await attempt.read(brief);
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
