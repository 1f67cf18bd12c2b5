import type { Showing, ShowResult, TaskState } from '../contract/index.js';
import { openStore } from '../host/git/store.js';
import { taskLink } from '../project/links.js';
import type { Job } from '../project/settings.js';
import { plural, shortCommit } from '../text/index.js';
import { ifStatus } from './forges/api.js';
import { atForge } from './forges/attempt.js';
import type { Forge } from './forges/forge.js';
import { marked, markOf } from './forges/marks.js';
import { openForge } from './forges/open.js';
import { propose, wasClosedBefore } from './forges/propose.js';
import type { PullRequest } from './forges/types.js';
import { commitStatusOf, describeAccount, describeFinding } from './forges/wording.js';
import { fetchRemote, pushBranch } from './workspace/branch/remote.js';

const FINDINGS_AT_ONCE = 30;

/** Makes the pull request say how the task stands: its one comment, the status, and findings on their lines. */
export function showOnForge(job: Job, showing: Showing): Promise<ShowResult> {
  const { state, number, position } = showing;
  return atForge(job, async (): Promise<ShowResult> => {
    const forge = await openForge(job);
    const known = number === null ? undefined : await forge.pullRequest(number);
    const [comment, ...repeats] = known ? await accountsOn(forge, known) : [];
    // A run of the task that has ended may still be trying.
    if (comment && comment.seq > state.seq) return { kind: 'shown', pullRequest: null };

    // A task that was reopened may be held before it has anything to publish.
    const isOpen =
      !known || known.state === 'open' || (state.status === 'waiting' && wasClosedBefore(known, showing.reopenedAtMs));
    let tip = showing.published === state.commit ? state.commit : null;
    // Work that is under way stays here. What a person is asked about has to be there.
    if (isOpen && !tip && state.status !== 'running' && state.status !== 'merged') {
      const store = await openStore(job.settings, { ...job, once: true });
      await fetchRemote(store);
      tip = await pushBranch(store, position);
    }
    const pull = known && !isOpen ? known : await propose(job, forge, showing, known);
    // The task hears of it first, and then asks again.
    if (pull.number !== number) return { kind: 'shown', pullRequest: { number: pull.number, url: pull.url } };
    const link = taskLink(job.settings, state.id);
    if (isOpen)
      await forge.setStatus(tip ?? pull.head, { ...commitStatusOf(showing, tip ?? pull.head), url: link ?? pull.url });

    const account = describeAccount(job, state, await forge.me());
    const body = marked('account', [state.seq], account);
    if (!comment) await forge.addComment(pull.number, body);
    else if (comment.body !== body) await forge.editComment(comment.id, body);
    // A call that was given up for lost may have arrived after all.
    for (const { id } of repeats) await forge.removeComment(id).catch(ifStatus(404));

    if (isOpen && tip && tip === state.commit) await placeFindings(forge, pull, state, tip);
    return { kind: 'shown', pullRequest: null };
  });
}

async function accountsOn(forge: Forge, { number }: PullRequest): Promise<{ id: number; body: string; seq: number }[]> {
  return (await forge.ownComments(number)).flatMap(({ id, body }) => {
    const [seq] = markOf('account', body) ?? [];
    return seq ? { id, body, seq: Number(seq) } : [];
  });
}

/** Each once. One that has no line, or one that the forge has no place for, is in the comment alone. */
async function placeFindings(forge: Forge, { number }: PullRequest, state: TaskState, commit: string): Promise<void> {
  const { findings, latestReview } = state;
  // Lines are those of the commit that was reviewed.
  if (latestReview?.commit !== commit || latestReview.source !== 'reviewers') return;
  const onLines = findings.flatMap((finding) => {
    const { id, file, line } = finding;
    return file && line ? { id, file, line, body: describeFinding(finding) } : [];
  });
  if (onLines.length === 0) return;
  const me = await forge.me();
  const own = (await forge.reviews(number)).filter(({ author }) => author === me);
  const placed = own.flatMap(({ body }) => markOf('findings', body) ?? []);
  const fresh = onLines.filter(({ id }) => !placed.includes(id));
  const comments = fresh.length > 0 ? (await forge.placeable(number, fresh)).slice(0, FINDINGS_AT_ONCE) : [];
  if (comments.length === 0) return;
  const ids = comments.map(({ id }) => id);
  const body = marked('findings', ids, `${plural(ids.length, 'open finding')} at ${shortCommit(commit)}.`);
  await forge.addLineComments(number, commit, body, comments).catch(ifStatus(422));
}
