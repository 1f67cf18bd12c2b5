import type { DecisionName } from '../contract/index.js';
import { type Hold, isResumable, type TaskState } from '../contract/index.js';
import { printable } from './escaping.js';
import { shorten } from './shortening.js';
import {
  describeChange,
  describeCheck,
  describeLeftOut,
  describeOpenFinding,
  describeRemark,
  describeRound,
  describeUsage,
} from './wording.js';
import { commandOf, indent, plural, shortCommit } from './words.js';

/** What a person needs to know of a task, and in a hold to decide it. It is plain text: a renderer escapes it. */
export interface Account {
  title: string;
  sections: { heading: string; items: string[] }[];
  choices: Choice[];
}

export interface Choice {
  signal: DecisionName;
  effect: string;
  command: string;
  /** The signal's payload, for Temporal UI and CLI. */
  payload: Record<string, unknown>;
}

/** An account is read in a minute; the state has every text whole. */
const ITEM_BYTES = 2000;

export function accountOf(state: TaskState): Account {
  const { hold, latestReview: review } = state;
  const sections: Record<string, (string | false | null)[]> = {
    'Why it stopped': [
      hold?.detail ?? null,
      hold && state.unchangedSinceRequest && 'Changes were requested, and the files came back unchanged.',
    ],
    Outcome: [state.outcome],
    Request: [state.request],
    'Open findings': state.findings.map(describeOpenFinding),
    'Latest review': [review && state.status !== 'approved' && review.summary],
    "Worker's answer": [state.workerSummary],
    "Architect's root cause": [state.rootCause],
    Checks: state.checks.status === 'not_run' ? ['Not run on this commit.'] : state.checks.results.map(describeCheck),
    'If the sandbox is in the way': [...new Set(state.checks.results.map(({ advice }) => advice ?? null))],
    'No sandbox': state.sandboxesOff.map(
      (key) => `"${key}: false" lets agents' code run with all of the worker's rights.`,
    ),
    Passed: state.passes.map((pass) => `${pass.stage}: by ${pass.by.join(' and ')} at ${shortCommit(pass.commit)}`),
    'Follow-ups': state.followUps.map(
      (remark) => `${remark.severity === 'blocker' ? 'Overruled: ' : ''}${describeRemark(remark)}`,
    ),
    Change: [state.commit && describeCommit(state, state.commit)],
    'Left out of the commit': state.leftOut.map(describeLeftOut),
    'Not committed, since git ignores them': state.ignoredFiles,
    'Protected paths changed': state.protectedPaths,
    'Existing tests touched': state.touchedTests,
    'Edits to what the checks run': state.touchedChecks,
    Progress: [
      `Stage ${state.stage}, ${describeRound(state)}, ${plural(state.changesRequestedCount, 'rejection')} in a row.`,
    ],
    Cost: [describeUsage(state.usage)],
  };
  return {
    title: hold
      ? `${state.id} waits for ${hold.assignees.join(' or ')} (hold ${hold.number}: ${hold.reason})`
      : `${state.id}: ${state.status}`,
    sections: Object.entries(sections)
      .map(([heading, items]) => ({
        heading,
        items: items.flatMap((item) => (item ? [printable(shorten(item, ITEM_BYTES))] : [])),
      }))
      .filter(({ items }) => items.length > 0),
    choices: hold ? choicesOf(state, hold) : [],
  };
}

function describeCommit({ id, change, branch, onBranch }: TaskState, commit: string): string {
  const where = onBranch
    ? `on ${branch} at ${shortCommit(commit)}`
    : `at ${shortCommit(commit)}, which stays off ${branch} unless a person approves it`;
  return `${describeChange(change)}, ${where}. See it with: lastword diff ${id}`;
}

function choicesOf(state: TaskState, hold: Hold): Choice[] {
  const choice = (signal: DecisionName, effect: string, flags = '', fields = {}): Choice => ({
    signal,
    effect,
    command: `lastword ${commandOf(signal)} ${state.id} --hold ${hold.number}${flags}`,
    payload: { by: hold.assignees[0], hold: hold.number, ...fields },
  });
  const resume =
    hold.reason === 'blocked'
      ? choice('resume', 'Answer, or say that it is mended', ' -m "your answer"', { comment: 'your answer' })
      : choice('resume', 'Take the step again');
  return [
    ...(isResumable(hold.reason) ? [resume] : []),
    state.change.files === 0
      ? choice('approve', 'Agree that nothing needs changing', ' -m "why"', { comment: 'why' })
      : choice('approve', 'Pass this stage as it is'),
    choice('requestChanges', 'Send it back', ' -m "what to change"', { comment: 'what to change' }),
    choice('rescope', 'Change the request', ' -m "the new request"', { request: 'the new request' }),
    choice('reassign', 'Hand it to someone else', ' --to someone', { to: 'someone' }),
    choice('reject', 'End it, keeping the branch'),
  ];
}

export function accountText({ title, sections, choices }: Account): string {
  const width = Math.max(0, ...choices.map(({ effect }) => effect.length));
  const commands = choices.map(({ effect, command }) => `${effect.padEnd(width)}  ${command}`);
  const blocks = [...sections, ...(commands.length > 0 ? [{ heading: 'Choices', items: commands }] : [])];
  return [printable(title), ...blocks.map(({ heading, items }) => `${heading}\n${indent(items.join('\n'))}`)].join(
    '\n\n',
  );
}
