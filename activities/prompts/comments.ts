import type { Brief, Comment } from '../../contract/index.js';
import { type Part, quoted, section } from './parts.js';

const OCCASIONS: Record<string, string> = {
  requestChanges: 'asked for changes',
  reopen: 'reopened the task after it had ended',
  approve: 'approved the work as it then stood, and wrote',
  reject: 'rejected the work as it then stood, and wrote',
  rescope: 'replaced the request, and wrote',
  resume: 'let the task go on, and wrote',
  reassign: 'handed the decision to someone else, and wrote',
  pause: 'paused the task, and wrote',
  close: 'closed the task, and wrote',
  land: 'asked for the work to land, and wrote',
};

const ON_PLAN: Record<string, string> = {
  requestChanges: 'asked for changes to the plan, as the spec then stood',
  approve: 'approved the plan, and wrote',
  reject: 'rejected the plan, and wrote',
};

export function describeComment({ by, signal, text, question, onPlan, outdated }: Comment): string {
  const asked = question ? `The task had stopped on this:\n${quoted(question)}\n` : '';
  const occasion = (onPlan && ON_PLAN[signal]) ?? OCCASIONS[signal] ?? 'wrote';
  const caveat = outdated ? ' (the request has been replaced since, so this holds only where it fits the new one)' : '';
  return `${asked}${by} ${occasion}${caveat}:\n${quoted(text)}`;
}

/** The words with which a person began this ladder, if the worker is now to answer them. */
export function askedChanges({ role, phase, round, comments }: Brief): Comment | undefined {
  if (role !== 'worker' || phase !== 'standard' || round > 0) return undefined;
  return comments.findLast(({ signal }) => signal === 'requestChanges' || signal === 'reopen');
}

export function commentsSection(brief: Brief): Part {
  const [{ comments }, asked] = [brief, askedChanges(brief)];
  if (comments.every((comment) => comment === asked)) return false;
  return section(
    'What people have written on the task, oldest first',
    'What a person asks for here is part of the task, and outranks the request, the spec and every finding. Where two comments disagree, the later one holds.',
    ...comments.map((comment, index) => {
      if (comment === asked)
        return `Here ${comment.by} sent the work back, with the words under "Why the work was sent back".`;
      const isAskedAbove = comment.question === comments[index - 1]?.question;
      return describeComment(isAskedAbove ? { ...comment, question: undefined } : comment);
    }),
  );
}
