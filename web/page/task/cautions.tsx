import type { VNode } from 'preact';
import type { TaskState } from '../../../contract/index.js';
import { printable } from '../../../text/escaping.js';
import { describeLeftOut } from '../../../text/phrases.js';
import { shortCommit } from '../../../text/words.js';
import { Notice } from '../parts/parts.js';
import { useTask } from './context.js';

/** What someone who approves has to know, and would not see in the diff at a glance. */
function cautionsOf(state: TaskState): [what: string, items: string[]][] {
  const { moved, hold } = state;
  const lists: [string, string[]][] = [
    [
      `It changes protected paths${state.onBranch ? '' : ', so it stays off the branch unless a person approves it'}`,
      state.protectedPaths,
    ],
    ['It changes existing tests', state.touchedTests],
    ['It changes what the checks run', state.touchedChecks],
    [`It conflicts with ${state.baseBranch ?? 'the base'}`, moved.conflicts],
    ['Left out of the commit', state.leftOut.map(describeLeftOut)],
    ['Not committed, since git ignores them', state.ignoredFiles],
    ["Agents' code runs with no sandbox", state.sandboxesOff.map((key) => `${key}: false`)],
  ];
  const remarks = [
    hold &&
      moved.branch &&
      `Someone has committed to the branch, which is now at ${shortCommit(moved.branch)}. The changes include that, and no reviewer has seen it`,
    hold && state.unchangedSinceRequest && 'Changes were requested, and the files came back unchanged',
  ];
  return [
    ...remarks.flatMap((what): [string, string[]][] => (what ? [[what, []]] : [])),
    ...lists.filter(([, items]) => items.length > 0),
  ];
}

export function Cautions(): VNode | null {
  const cautions = cautionsOf(useTask().state);
  if (cautions.length === 0) return null;
  return (
    <Notice tone="warn">
      {cautions.map(([what, items]) => (
        <p key={what}>
          <strong>
            {printable(what)}
            {items.length > 0 ? ':' : '.'}
          </strong>{' '}
          {items.map((item, index) => (
            <>
              {index > 0 && ', '}
              <code>{printable(item)}</code>
            </>
          ))}
        </p>
      ))}
    </Notice>
  );
}
