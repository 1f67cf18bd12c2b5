import type { Pass, RoundLine, TaskState } from '../contract/index.js';
import type { Choice } from './choices.js';
import { choicesOf } from './choices.js';
import { printable } from './escaping.js';
import {
  describeChange,
  describeCheck,
  describeJudge,
  describeLeftOut,
  describeOpenFinding,
  describeRemark,
  describeRound,
  describeUsage,
} from './phrases.js';
import { shorten } from './shortening.js';
import { indent, plural, shortCommit } from './words.js';

/** What a person needs to know of a task, and in a hold to decide it. It is plain text: a renderer escapes it. */
export interface Account {
  title: string;
  sections: { heading: string; items: string[] }[];
  choices: Choice[];
}

/** An account is read in a minute; the state has every text whole. Nobody should approve half a plan, though. */
const ITEM_BYTES = 2000;

export function accountOf(state: TaskState): Account {
  const { hold, latestReview: review } = state;
  const isDone = state.status === 'approved' || state.mergeCommit !== null;
  const isPlan = hold?.reason === 'plan';
  const sections: Record<string, (string | false | null)[]> = {
    'Why it stopped': [
      hold?.detail ?? null,
      hold && state.unchangedSinceRequest && 'Changes were requested, and the files came back unchanged.',
    ],
    Outcome: [state.outcome],
    Now: [state.now],
    'Pull request': [state.pullRequest?.url ?? null],
    Request: [state.request],
    [isPlan ? 'The plan' : 'Spec']: [state.spec !== state.request && state.spec],
    'Open findings': state.findings.map(describeOpenFinding),
    'Latest review': [review && !isDone && review.summary],
    "Worker's answer": [state.workerSummary],
    "Architect's root cause": [state.rootCause],
    Checks:
      state.checks.status === 'not_run'
        ? [!isPlan && 'Not run on this commit.']
        : state.checks.results.map(describeCheck),
    'If the sandbox is in the way': [...new Set(state.checks.results.map(({ advice }) => advice ?? null))],
    'No sandbox': state.sandboxesOff.map(
      (key) => `"${key}: false" lets agents' code run with all of the worker's rights.`,
    ),
    Passed: state.passes.filter(({ commit }) => commit === state.commit).map(describePass),
    'Follow-ups': state.followUps.map(
      (remark) => `${remark.severity === 'blocker' ? 'Overruled: ' : ''}${describeRemark(remark)}`,
    ),
    Change: [state.title, !isPlan && state.commit && describeCommit(state, state.commit)],
    Files: state.files,
    Moved: describeMoves(state),
    'Left out of the commit': state.leftOut.map(describeLeftOut),
    'Not committed, since git ignores them': state.ignoredFiles,
    'Protected paths changed': state.protectedPaths,
    'Existing tests touched': state.touchedTests,
    'Edits to what the checks run': state.touchedChecks,
    Rounds: state.history.map(describeRoundLine),
    Progress: [
      !isDone &&
        !isPlan &&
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
        items: items.flatMap((item) =>
          item ? [printable(isPlan && item === state.spec ? item : shorten(item, ITEM_BYTES))] : [],
        ),
      }))
      .filter(({ items }) => items.length > 0),
    choices: choicesOf(state),
  };
}

function describeCommit({ id, change, branch, onBranch, status }: TaskState, commit: string): string {
  if (status === 'merged') return `${describeChange(change)}. See it with: lastword diff ${id}`;
  const where = onBranch
    ? `on ${branch} at ${shortCommit(commit)}`
    : `at ${shortCommit(commit)}, which stays off ${branch} unless a person approves it`;
  return `${describeChange(change)}, ${where}. See it with: lastword diff ${id}`;
}

function describePass({ stage, kind, by, commit }: Pass): string {
  return kind === 'skipped'
    ? `${stage}: skipped, since the change touches none of its paths`
    : `${stage}: by ${by.join(' and ')} at ${shortCommit(commit)}`;
}

function describeRoundLine({ author, commit, verdict, judge, summary, ...round }: RoundLine): string {
  // A person's request starts the count again.
  const again = round.round === 0 && round.phase === 'standard' ? ', as a person asked' : '';
  const what = author === 'person' ? "a person's commit" : `${describeRound(round)}${again}`;
  const how = verdict && `${verdict === 'approved' ? 'approved' : 'sent back'} by ${describeJudge(judge ?? '')}`;
  return [`${what} (${shortCommit(commit)})`, how, summary].filter(Boolean).join(': ');
}

function describeMoves({ moved, branch, baseBranch, status }: TaskState): (string | null)[] {
  if (status === 'merged') return [];
  const conflicts = moved.conflicts.length > 0 ? `, and conflicts in ${moved.conflicts.join(', ')}` : '';
  return [
    moved.branch && `${branch} has been moved to ${shortCommit(moved.branch)}.`,
    moved.base && `${baseBranch} has moved on to ${shortCommit(moved.base)}${conflicts}.`,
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
