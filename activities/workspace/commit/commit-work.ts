import type { LeftOut, Position, Snapshot, Work, WorkerBrief, WorkerReply } from '../../../contract/index.js';
import { LIMITS, wordingAfter } from '../../../contract/index.js';
import { allFinished } from '../../../host/abort.js';
import type { Store } from '../../../host/git/store.js';
import { openStore } from '../../../host/git/store.js';
import type { Job } from '../../../project/settings.js';
import { describeRound, listed, oneLine, titleOf } from '../../../text/index.js';
import { AgentError } from '../../agents/errors.js';
import type { Invocation } from '../../agents/invoke.js';
import { readWorkerReply } from '../../agents/replies.js';
import type { Merge } from '../branch/base.js';
import { sidesOf } from '../branch/base.js';
import { keepCommit, shareCommit } from '../branch/kept-commits.js';
import { listingOf } from '../checkout/listing.js';
import type { Workspace } from '../checkout/provision.js';
import { readable } from '../paths.js';
import { differenceOf, snapshotOf } from '../snapshot.js';
import { formatChanges } from './format.js';
import type { Stopped } from './gates.js';
import { ignoredFilesOf, keepFiles } from './kept-files.js';
import type { NewCommit } from './make-commit.js';
import { makeCommit } from './make-commit.js';
import { keepUnsaved, keptFolderBeside, stageChanges, whileFilesWait } from './stage.js';

/** Where a worker's run begins, and what its commit will follow. */
export interface Start {
  /** The commit whose files it is given. */
  from: string;
  /** The last published commit. */
  parent: string;
  /** If `from` is a merge of the base branch. The brief's base is then that branch's tip. */
  merge?: Merge;
}

/** Commits what the worker left. The branch does not move until the workflow has recorded the commit. */
export async function commitWork(
  workspace: Workspace,
  brief: WorkerBrief,
  start: Start,
  { reply: raw, denial }: Invocation,
): Promise<{ reply: WorkerReply } & Work> {
  const { job, checkout } = workspace;
  const reply = readWorkerReply(raw);
  const { changes, tree, stopped, submoduleEdits, namesFolder } = await whileFilesWait(checkout, async () => {
    const changes = await formatChanges(workspace, await listingOf(checkout.store, start.from));
    return { changes, ...(await stageChanges(job, checkout, start.from, changes)) };
  });
  if (submoduleEdits.length > 0) {
    throw new Error(
      `The worker changed files inside the submodule ${submoduleEdits.map(({ path }) => path).join(', ')}, which a commit of this repository cannot hold. ` +
        `All that it did is kept in ${await keepUnsaved(job, checkout)}. Make that change in the submodule's own repository, or tell the worker to leave it alone; then resume.`,
    );
  }
  const didNothing = tree === brief.position.head.tree && stopped.length === 0;
  if (didNothing && denial && !reply.blocked && !reply.disputes?.length)
    throw new AgentError('permanent', `it changed nothing, and ${denial}`);

  const [head, ignored] = await allFinished([
    commitTree(workspace, brief, start, tree, reply),
    ignoredFilesOf(checkout, changes),
  ]);
  const folder = keptFolderBeside(checkout.notes.unsaved?.patchFile ?? '');
  const kept = await keepFiles(
    job,
    checkout.dir,
    [...stopped.map(({ path }) => path), ...ignored.files],
    folder,
    checkout.notes.kept?.folder,
  );
  if (kept) workspace.log.write(`[files that the commit lacks are kept in ${folder}]`);
  await checkout.note({
    unsaved: undefined,
    mustMove: namesFolder,
    kept: kept ? { commit: head.commit, folder } : undefined,
  });
  const lastMerge = start.merge && { ...sidesOf(start.merge), commit: head.commit };
  const merged = lastMerge && { base: brief.position.base, lastMerge };
  return {
    reply,
    head,
    merged,
    leftOut: describeStopped(job, stopped),
    ignoredFiles: listed(ignored.names.map(job.redact)),
  };
}

function describeStopped({ redact }: Job, stopped: Stopped[]): LeftOut[] {
  return listed(stopped.map(({ path }) => redact(readable(path)))).map((path, index) => ({
    path,
    why: oneLine(index < LIMITS.listedPaths ? (stopped[index]?.why ?? '') : 'for such reasons', 200),
  }));
}

async function commitTree(
  { job, checkout: { store } }: Workspace,
  brief: WorkerBrief,
  { parent, merge }: Start,
  tree: string,
  reply: WorkerReply,
): Promise<Snapshot> {
  const position = merge ? { ...brief.position, lastMerge: { ...sidesOf(merge), commit: '' } } : brief.position;
  const { head, base } = position;
  const [headTree, parentTree, headParent] = await store.lookUpOften(
    `${head.commit}^{tree}`,
    `${parent}^{tree}`,
    `${head.commit}^`,
  );
  // A push may have been refused for an earlier commit, which the same files in a new one leave behind.
  if (tree === headTree && !merge && (parent === head.commit || parent === headParent)) return head;
  // The merge may also have been in a commit that was never published.
  const lacksBase = (!!merge || parent !== head.commit) && !(await store.isAncestor(base.commit, parent));
  if (tree === parentTree && !lacksBase) {
    const published = await snapshotOf(store, position, { commit: parent, tree });
    return { ...published, protectedPaths: await unapproved(store, position, tree, published.protectedPaths) };
  }

  const commit = async (): Promise<string> => {
    const parents = lacksBase ? [parent, base.commit] : [parent];
    const id = await makeCommit(job, store, { taskId: position.taskId, tree, parents, ...wordsOf(brief, reply) });
    await keepCommit(store, position.taskId, id);
    return id;
  };
  const [id, difference] = await allFinished([commit(), differenceOf(store, position, tree)]);
  if (store.url) {
    // If the remote stays down or refuses it, the run is recorded all the same, and the next step reports that.
    const remote = await openStore(job.settings, job);
    await shareCommit(remote, position, id).catch(() => job.signal.throwIfAborted());
  }
  return {
    commit: id,
    tree,
    ...difference,
    protectedPaths: await unapproved(store, position, tree, difference.protectedPaths),
  };
}

/** The protected paths that are neither as in the base, nor as a person approved them. */
async function unapproved(store: Store, position: Position, tree: string, paths: string[]): Promise<string[]> {
  const approved = position.approvedCommit && paths.length > 0 && (await store.resolve(position.approvedCommit));
  const fork = approved && (await store.mergeBase(approved.commit, position.base.commit));
  const earlierBase = fork && (await store.resolve(fork));
  if (!approved || !earlierBase) return paths;
  // Nobody has approved undoing what the base has changed since.
  const differences = await Promise.all([
    differenceOf(store, { ...position, base: approved }, tree),
    differenceOf(store, { ...position, base: earlierBase, lastMerge: null }, position.base.tree),
  ]);
  const since = differences.flatMap(({ protectedPaths }) => protectedPaths);
  // A list that was cut short proves nothing of the rest.
  return since.length > LIMITS.listedPaths || (since.length > 0 && paths.length > LIMITS.listedPaths)
    ? paths
    : paths.filter((path) => since.includes(path));
}

/** Every round has the change's title. After the first, the body says what that round did. */
function wordsOf(brief: WorkerBrief, reply: WorkerReply): Pick<NewCommit, 'subject' | 'body'> {
  const { title, description } = wordingAfter(brief.wording, reply);
  const isFirst = brief.phase === 'initial';
  const body = isFirst
    ? (description ?? reply.summary)
    : `In ${describeRound(brief)}${reply.summary ? `: ${reply.summary}` : '.'}`;
  return { subject: title ?? titleOf(brief.request, LIMITS.titleLength), body };
}
