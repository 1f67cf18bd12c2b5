import { type Finding, LIMITS, type Remark, type ReportedFinding, type ReviewerReply } from '../../contract/index.js';
import { keepWithin, oneLine } from '../../text/index.js';
import { lastSeen, stageName } from './stages.js';
import type { Agents } from './step.js';
import type { Task } from './task.js';
import { update } from './task.js';

export interface Opinion {
  reviewer: string;
  reply: ReviewerReply;
}

export function opinionsOf({ slots }: Agents): Opinion[] {
  return slots.flatMap(({ agent, state }) =>
    'reply' in state && state.reply ? { reviewer: agent, reply: state.reply } : [],
  );
}

export const foldId = (id: string): string => id.trim().toUpperCase();

export function remarkOf({ id, severity, message, file, line }: Remark): Remark {
  return { id, severity, message, file, line };
}

/** It is cut with no words of ours, since which follow-ups are kept decides the ids of later findings. */
export function condenseRemark(remark: Remark): Remark {
  return { ...remark, message: oneLine(remark.message, 200) };
}

/** A reviewer repeats a finding by its id or, having left that out, word for word. */
function repeated<T extends Remark>(known: readonly T[], reported: ReportedFinding): T | undefined {
  const id = foldId(reported.id ?? '');
  return (
    known.find((finding) => finding.id === id) ??
    known.find((finding) => finding.message === reported.message && finding.file === (reported.file ?? undefined))
  );
}

/**
 * Takes in what a stage's reviewers found. Blockers become the open findings, so one that nobody repeats is
 * resolved; notes become follow-ups. Returns all of them too, as this review worded them.
 */
export function takeFindings(task: Task, opinions: readonly Opinion[]): [Task, Finding[]] {
  const late = lastSeen(task) !== null;
  const found = new Map<string, Finding>();
  let { findingCount } = task.notes;
  for (const { reviewer, reply } of opinions) {
    for (const reported of reply.findings ?? []) {
      const open = repeated(task.review.findings, reported);
      // An id from this same review is a reviewer's own numbering, and repeats nothing.
      const twin = repeated([...found.values()], { ...reported, id: open?.id });
      const noted = repeated(task.notes.followUps, { ...reported, id: null });
      const id = open?.id ?? twin?.id ?? noted?.id ?? `F${++findingCount}`;
      found.set(id, {
        ...(open ?? twin ?? { id, reviewer, raisedInRound: task.ladder.round, late, roundsStood: 0 }),
        severity: twin?.severity === 'blocker' ? 'blocker' : reported.severity,
        message: twin && twin.message !== reported.message ? `${twin.message}\n${reported.message}` : reported.message,
        file: reported.file ?? open?.file,
        line: reported.line ?? undefined,
        fixClaimed: undefined,
        dispute: open?.dispute && { ...open.dispute, upheld: true },
      });
    }
  }
  const all = [...found.values()];
  const followUps = task.notes.followUps.filter((remark) => !found.has(remark.id));
  const findings = all.filter((finding) => finding.severity === 'blocker');
  const notes = all.filter((finding) => finding.severity === 'note');
  return [addFollowUps(update(task, { review: { findings }, notes: { findingCount, followUps } }), notes), all];
}

/** Whoever decides on a review that stopped part of the way must see what it found, and what it did not get to. */
export function takePartialFindings(task: Task, agents: Agents): Task {
  const opinions = opinionsOf(agents);
  const [next, found] = takeFindings(task, opinions);
  const judged = opinions.filter(({ reply }) => reply.verdict !== 'blocked').map(({ reviewer }) => reviewer);
  const unjudged = task.review.findings.filter(
    ({ id, reviewer }) => !judged.includes(reviewer) && !found.some((other) => other.id === id),
  );
  return update(next, { review: { findings: [...unjudged, ...next.review.findings] } });
}

export function standOnceMore(finding: Finding): Finding {
  return { ...finding, roundsStood: finding.roundsStood + 1 };
}

function addFollowUps(task: Task, remarks: readonly Remark[]): Task {
  if (remarks.length === 0) return task;
  const followUps = [...task.notes.followUps, ...remarks.map(remarkOf)];
  return update(task, { notes: { followUps: keepWithin(followUps, LIMITS.keptFollowUpBytes, condenseRemark) } });
}

/** A person approved the stage in spite of the open findings. They stay in the result. */
export function overruleFindings(before: Task, stage: string): Task {
  const { findings, overruled: earlier } = before.review;
  const task = addFollowUps(before, findings);
  const kept = new Set(task.notes.followUps.map(({ id }) => id));
  const overruled = [...earlier, ...findings.map(({ id }) => ({ stage, id }))].filter(({ id }) => kept.has(id));
  return update(task, { review: { findings: [], overruled } });
}

/** Those of the current stage. */
export function overruledFindings(task: Task): Remark[] {
  const stage = stageName(task);
  const ids = new Set(task.review.overruled.filter((other) => other.stage === stage).map(({ id }) => id));
  return task.notes.followUps.filter(({ id }) => ids.has(id));
}

/** Reviewers who number their own findings begin at F1, so an overruled one is shown under an id that none would pick. */
export function shownAsOverruled(remark: Remark): Remark {
  return { ...remark, id: `overruled-${remark.id}` };
}

/** In doubt a finding is new, since dropping it may approve the work. */
function raisesAgain(known: Remark, { id, message, file }: ReportedFinding): boolean {
  if (file && file !== known.file) return false;
  const given = foldId(id ?? '');
  if (given === foldId(shownAsOverruled(known).id)) return true;
  return message === known.message && (given === known.id || (file ?? undefined) === known.file);
}

/** A review that objects to nothing but what a person has overruled is an approval. */
export function withoutOverruled(task: Task, reply: ReviewerReply): ReviewerReply {
  const overruled = overruledFindings(task);
  const findings = (reply.findings ?? []).filter((found) => !overruled.some((known) => raisesAgain(known, found)));
  const passes = reply.verdict === 'needs_work' && findings.every(({ severity }) => severity !== 'blocker');
  return { ...reply, findings, verdict: passes ? 'approved' : reply.verdict };
}
