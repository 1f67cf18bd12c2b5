import type { Work, WorkerBrief, WorkerReply } from '../../contract/index.js';
import type { Store } from '../../host/git/store.js';
import type { Job } from '../../project/settings.js';
import { describeRound, oneLine, printable } from '../../text/index.js';
import { AgentError } from '../agents/errors.js';
import type { Invocation } from '../agents/invoke.js';
import { readWorkerReply } from '../agents/replies.js';
import { keepCommit } from './branch.js';
import type { Checkout } from './checkout.js';
import { differenceOf } from './snapshot.js';

/** Commits what the worker left. The branch does not move until the workflow has recorded the commit. */
export async function commitWork(
  job: Job,
  store: Store,
  checkout: Checkout,
  work: { brief: WorkerBrief; from: string; invocation: Invocation },
): Promise<{ reply: WorkerReply } & Work> {
  const { brief, from, invocation } = work;
  const { position } = brief;
  const { denial } = invocation;
  const reply = readWorkerReply(invocation.reply);
  const tree = await checkout.writeTree(from);

  let { head } = position;
  if (tree !== head.tree) {
    const message = commitMessage(brief, reply.summary);
    const [commit, difference] = await Promise.all([
      checkout.store.git(['commit-tree', '--no-gpg-sign', '-p', head.commit, tree], { input: message }),
      differenceOf(checkout.store, position, tree),
    ]);
    head = { commit, tree, ...difference };
    // If the remote stays down, the run is recorded all the same, and the next step reports the remote.
    if (store.url) await keepCommit(store, position.taskId, commit).catch(() => job.signal.throwIfAborted());
  } else if (denial && !reply.blocked && !reply.disputes?.length) {
    throw new AgentError('permanent', `it changed nothing, and ${denial}`);
  }
  checkout.note({ unsaved: undefined, cleanAt: invocation.straggler ? undefined : head.commit });
  return { reply, head, leftOut: [], ignoredFiles: [] };
}

function commitMessage(brief: WorkerBrief, summary: string): string {
  const subject =
    brief.phase === 'initial' ? oneLine(brief.request, 72) : `${oneLine(brief.request, 44)} (${describeRound(brief)})`;
  return `${[subject, printable(summary).trim(), `Lastword-Task: ${brief.position.taskId}`].filter(Boolean).join('\n\n')}\n`;
}
