import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { passesOnClone } from '../approval/support.ts';
import { range } from '../durability/support.ts';
import { repositoryAt, scratch } from '../support/repository.ts';
import { CHECKS } from './stories.ts';

// Most of these expectations are soft, so that one run shows all that went wrong.

export const triesIn = (text) => text.match(/[\w/-]+#[0-9a-f]{12}/g) ?? [];
export const acceptedIn = (events) => events.filter(({ type }) => type === 'decision.accepted');
const stepOf = (signed) => signed.split('#')[0];
const recordedIn = (events) => triesIn(JSON.stringify(events.map(({ summary, rootCause }) => summary ?? rootCause)));

/** A draft may open after its hold. */
const isInOrder = ({ type }) => type !== 'decision.refused' && type !== 'pull_request.opened';
const isPass = ({ type, passed }) => type === 'checks' && passed;

/** A landing runs the checks only if the base has moved, and the upgrade runs them again on what 0.1 had passed. */
function isExtraPass(event, before, { beganBeforeUpgrade }) {
  const isRepeated = before.some((other) => isPass(other) && other.commit === event.commit);
  return isPass(event) && (before.at(-1).type === 'landing' || (beganBeforeUpgrade && isRepeated));
}

/** All that must not depend on what was killed, or on which release took which step. */
function digestOf(play) {
  const [{ events, result }, { repo }] = [play, play.project];
  const { status, phase, round, changesRequestedCount, request, usage, findings, branch, commit, baseCommit } = result;
  const tip = repo.git('for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`);
  const digest = {
    ...{ status, phase, round, changesRequestedCount, request, findings, runs: usage.runs },
    branch: tip === commit ? 'at its commit' : tip || 'removed',
    files: repo.git('diff', baseCommit, commit).replace(/^index .*\n/gm, ''),
    commits: repo.git('rev-list', '--count', `${baseCommit}..${commit}`),
    story: events
      .filter(isInOrder)
      .filter((event, at, all) => !isExtraPass(event, all.slice(0, at), play))
      .map(({ type, signal, round, changesRequestedCount, failure, hold }) =>
        [type, signal, round, changesRequestedCount, failure, hold?.reason].join(' ').trim(),
      ),
  };
  return JSON.parse(JSON.stringify(digest).replace(/-(t|calm)\d+/g, ''));
}

export function expectAsUndisturbed(play, calm) {
  const { id, story, events, result } = play;
  const branch = story.lands ? 'removed' : 'at its commit';
  expect.soft(digestOf(play), id).toEqual({ ...digestOf(calm), status: story.ends, branch });
  const seqs = events.map(({ seq }) => seq);
  expect.soft(seqs, id).toEqual(range(1, result.seq));
}

/** `tries` is what the agents themselves wrote down. */
export function expectNoRunRepeated({ id, story, events, result }, tries) {
  const recorded = recordedIn(events);
  expect.soft(recorded, id).toHaveLength(result.usage.runs - (story.unheard ?? 0));
  const lastTries = recorded.map((signed) => tries.findLast((other) => stepOf(other) === stepOf(signed)));
  expect.soft(recorded, `${id}: a step ran again after it was recorded`).toEqual(lastTries);
}

export function expectEachDecisionOnce({ id, site, events, receipts, comments }) {
  const told = new Set(receipts.filter(({ status }) => status === 'accepted').map(({ requestId }) => requestId));
  const applied = acceptedIn(events).map(({ requestId }) => requestId);
  expect.soft(applied, `${id}: decisions`).toEqual([...told]);

  const kept = acceptedIn(events).flatMap(({ comment }) => comment || []);
  expect.soft(kept, `${id}: comments`).toEqual(comments);
  const nonce = recordedIn(events).at(-1).split('#')[1];
  const prompt = readFileSync(join(site.marks, `${nonce}.prompt`), 'utf8');
  for (const comment of comments) expect.soft(prompt, `${id}: its last prompt`).toContain(comment);
}

/** If a kill cuts off its merge, Gitea may move the base and leave the pull request unmerged. */
export const isUnrecordedMerge = ({ story, result }) => !!(story.onForge && story.lands && !result.mergeCommit);

/** A fresh clone has one commit for each of these tasks, with its approved file, and no other. */
export function expectEachLandedOnce(url, plays) {
  const clone = repositoryAt(scratch());
  clone.git('clone', '--quiet', url, '.');
  const commits = clone.git('rev-list', 'main').split('\n');
  expect.soft(commits, `the commits of ${url}`).toHaveLength(plays.length + 1);
  for (const play of plays) {
    const { id, result, project } = play;
    const file = `work/${id}.txt`;
    const own = isUnrecordedMerge(play) ? expect.stringMatching(/^\w+$/) : result.mergeCommit;
    expect.soft(clone.git('log', '--format=%H', 'main', '--', file), `${id}: its commits`).toEqual(own);
    expect.soft(clone.git('show', `main:${file}`), id).toBe(project.repo.git('show', `${result.commit}:${file}`));
  }
  const failing = commits.filter((commit) => !passesOnClone(clone, commit, { checks: CHECKS }));
  expect.soft(failing, 'commits of the base that fail the check').toEqual([]);
}

/** Gitea has one pull request for each of these tasks, and lastword has said nothing twice on it. */
export async function expectOnePullRequestEach(forge, plays) {
  const pages = range(1, Math.floor(plays.length / 50) + 1);
  const pulls = (await Promise.all(pages.map((page) => forge.get(`/pulls?state=all&limit=50&page=${page}`)))).flat();
  const found = pulls.map(({ number, title }) => `${number} ${title}`);
  expect.soft(found.sort()).toEqual(plays.map(({ id, result }) => `${result.pullRequest.number} Add ${id}`).sort());
  for (const play of plays) {
    const { id, story, events, result } = play;
    const { number } = result.pullRequest;
    const eventually = (look) => expect.poll(look, { message: `${id}: its pull request`, interval: 500 });
    await eventually(() => forge.pull(number)).toMatchObject({ state: 'closed', merged: !isUnrecordedMerge(play) });
    await eventually(() => forge.comments(number)).toEqual([expect.stringContaining(': merged')]);
    expect.soft(await forge.lineComments(number), id).toHaveLength(story.lineComments ?? 0);
    const opened = events.filter(({ type }) => type === 'pull_request.opened');
    expect.soft(opened, id).toHaveLength(1);
  }
}
