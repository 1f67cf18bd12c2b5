import {
  type Brief,
  describeRound,
  LIMITS,
  oneLine,
  printable,
  type RunResult,
  type RunUsage,
  shorten,
  type WorkerBrief,
} from '../workflows/contract/index.js';
import { AgentError } from './agents/errors.js';
import { type Invocation, invoke } from './agents/invoke.js';
import { readArchitectReply, readReviewerReply, readWorkerReply } from './agents/replies.js';
import { keepCommit } from './git/branch.js';
import { Checkout } from './git/checkout.js';
import { snapshotOf } from './git/snapshot.js';
import type { Store } from './git/store.js';
import { promptFor } from './prompts/prompt.js';
import { RunLog } from './run-log.js';
import type { Job } from './settings.js';
import { recallRun, rememberRun } from './uncommitted-run.js';
import { openWorkspace, SetupError } from './workspace.js';

const NO_RETRY = { attempts: 1, backoffMs: 0, fallback: null };

/** One try of one agent, in a checkout of its own. A failure is a result: what follows it is for the rules to say. */
export async function runAgent(job: Job, store: Store, brief: Brief): Promise<RunResult> {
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

  const checkout = Checkout.acquire(store, job.settings.stateDir, taskId, role === 'worker' ? 'work' : 'read');
  const from = brief.role === 'worker' && brief.startOver ? position.base.commit : position.head.commit;
  let log: RunLog | undefined;
  let invocation: Invocation | undefined;
  try {
    const finished = recallRun(checkout, brief);
    if (finished && brief.role === 'worker')
      return await commitWork(job, store, checkout, { brief, from, invocation: finished });

    await (role === 'worker' ? openWorkspace(job, store, checkout, brief, from) : checkout.open(from));
    const prompt = await promptFor(job.settings, store, brief, checkout.dir);
    log = new RunLog(job, taskId, `${role} ${brief.agent}`, `run-${brief.run}_round-${round}_${role}_${brief.agent}`);
    if (role === 'worker') checkout.note({ unsaved: { from, patchFile: log.pathOf('leftovers') } });

    invocation = await invoke(job, agent, { role, prompt, cwd: checkout.dir, taskId, stage, phase, round }, log);
    const { usage, reply, error } = invocation;
    if (error) throw error;
    switch (brief.role) {
      case 'worker':
        return await commitWork(job, store, checkout, { brief, from, invocation });
      case 'reviewer':
        return { kind: 'reviewed', reply: readReviewerReply(reply, brief.reviewers), usage };
      case 'architect':
        return { kind: 'designed', reply: readArchitectReply(reply), usage };
    }
  } catch (error) {
    rememberRun(checkout, brief, invocation, error);
    if (error instanceof SetupError) return failed(new AgentError('setup', error.message), null);
    if (!(error instanceof AgentError)) throw error;
    const result = failed(error, invocation?.usage ?? null);
    const patch = await checkout.keepUnsaved();
    log?.write(`[failed: ${result.failure.message}]${patch ? `\n[what it left is kept in ${patch}]` : ''}`);
    return result;
  } finally {
    log?.close();
    if (invocation?.straggler) void invocation.straggler.then(() => checkout.release());
    else checkout.release();
  }
}

/** Commits what the worker left. The branch does not move until the workflow has recorded the commit. */
async function commitWork(
  job: Job,
  store: Store,
  checkout: Checkout,
  work: { brief: WorkerBrief; from: string; invocation: Invocation },
): Promise<RunResult> {
  const { brief, from, invocation } = work;
  const { position } = brief;
  const { usage, denial } = invocation;
  const reply = readWorkerReply(invocation.reply);
  const tree = await checkout.writeTree(from);

  let { head } = position;
  if (tree !== head.tree) {
    const message = commitMessage(brief, reply.summary);
    const commit = await store.git(['commit-tree', '--no-gpg-sign', '-p', head.commit, tree], { input: message });
    head = await snapshotOf(store, position, { commit, tree });
    // If the remote stays down, the run is recorded all the same, and the next step reports the remote.
    if (store.url) await keepCommit(store, job, position.taskId, commit).catch(() => {});
  } else if (denial && !reply.blocked && !reply.disputes?.length) {
    throw new AgentError('permanent', `it changed nothing, and ${denial}`);
  }
  checkout.note({ unsaved: undefined, cleanAt: invocation.straggler ? undefined : head.commit });
  return { kind: 'worked', reply, head, usage };
}

function commitMessage(brief: WorkerBrief, summary: string): string {
  const subject =
    brief.phase === 'initial' ? oneLine(brief.request, 72) : `${oneLine(brief.request, 44)} (${describeRound(brief)})`;
  return `${[subject, printable(summary).trim(), `Lastword-Task: ${brief.position.taskId}`].filter(Boolean).join('\n\n')}\n`;
}
