import type { BranchChange } from '../contract/index.js';
import { type Brief, LIMITS, type RunResult, type RunUsage } from '../contract/index.js';
import { openStore } from '../host/git/store.js';
import { RunLog } from '../project/run-log.js';
import type { Job } from '../project/settings.js';
import { messageOf, shorten } from '../text/index.js';
import { AgentError } from './agents/errors.js';
import { type Invocation, invoke } from './agents/invoke.js';
import { readArchitectReply, readReviewerReply } from './agents/replies.js';
import { promptFor } from './prompts/prompt.js';
import { updateBranch } from './workspace/branch.js';
import { Checkout } from './workspace/checkout.js';
import { commitWork } from './workspace/commit-work.js';
import { openWorkspace, SetupError } from './workspace/open.js';
import { recallRun, rememberRun } from './workspace/uncommitted-run.js';

const NO_RETRY = { attempts: 1, backoffMs: 0, fallback: null };

/** One try of one agent, in a checkout of its own. A failure is a result: what follows it is for the rules to say. */
export async function runAgent(job: Job, brief: Brief): Promise<RunResult | BranchChange> {
  const store = await openStore(job.settings, job);
  const branch = await updateBranch(store, brief.position);
  if (branch.kind !== 'current') return branch;
  const { position, role, stage, phase, round } = brief;
  const { taskId } = position;
  const agent = job.settings.agents.get(brief.agent);
  const failed = (
    { kind, message, resetsAt }: AgentError,
    usage: RunUsage | null,
  ): Extract<RunResult, { kind: 'failed' }> => ({
    kind: 'failed',
    failure: {
      kind,
      message: shorten(job.redact(message), LIMITS.causeBytes),
      resetsAtMs: resetsAt?.getTime() || undefined,
    },
    retry: agent?.retry ?? NO_RETRY,
    usage,
  });
  if (!agent) return failed(new AgentError('permanent', "it is not in this worker's configuration"), null);

  const checkout = await Checkout.acquire(store, job.settings.stateDir, taskId, role === 'worker' ? 'work' : 'read');
  const from = brief.role === 'worker' && brief.startOver ? position.base.commit : position.head.commit;
  let log: RunLog | undefined;
  let invocation: Invocation | undefined;
  try {
    const finished = recallRun(checkout, brief);
    if (finished && brief.role === 'worker') {
      return {
        kind: 'worked',
        usage: null,
        ...(await commitWork(job, store, checkout, { brief, from, invocation: finished })),
      };
    }

    await (role === 'worker' ? openWorkspace(job, store, checkout, brief, from) : checkout.open(from));
    const prompt = await promptFor(job.settings, store, brief, checkout.dir);
    log = new RunLog(job, taskId, `${role} ${brief.agent}`, `run-${brief.run}_round-${round}_${role}_${brief.agent}`);
    if (role === 'worker') checkout.note({ unsaved: { from, patchFile: log.pathOf('leftovers') } });

    invocation = await invoke(job, agent, { role, prompt, cwd: checkout.dir, taskId, stage, phase, round }, log);
    // What a run has made is saved, even if the step is being cancelled.
    checkout.store = store.uncancellable();
    const { usage, reply, error } = invocation;
    if (error) throw error;
    switch (brief.role) {
      case 'worker':
        return { kind: 'worked', usage, ...(await commitWork(job, store, checkout, { brief, from, invocation })) };
      case 'reviewer':
        return { kind: 'reviewed', reply: readReviewerReply(reply, brief.reviewers), usage };
      case 'architect':
        return { kind: 'designed', reply: readArchitectReply(reply), usage };
    }
  } catch (error) {
    rememberRun(checkout, brief, invocation, error);
    if (error instanceof SetupError) return failed(new AgentError('setup', error.message), null);
    if (!(error instanceof AgentError))
      return failed(new AgentError('engine', messageOf(error)), invocation?.usage ?? null);
    const result = failed(error, invocation?.usage ?? null);
    const patch = await checkout.keepUnsaved();
    log?.write(`[failed: ${result.failure.message}]${patch ? `\n[what it left is kept in ${patch}]` : ''}`);
    return result;
  } finally {
    await log?.close();
    if (invocation?.straggler) void invocation.straggler.then(() => checkout.release());
    else await checkout.release();
  }
}
