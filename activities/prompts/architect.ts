import type { ArchitectBrief } from '../../contract/index.js';
import type { Diffs } from './diffs.js';
import { ReviewHistory } from './history.js';
import { instructions, type Part, type Round, section } from './parts.js';

export async function architectSections(brief: ArchitectBrief, diffs: Diffs): Promise<Round> {
  const { base, head } = brief.position;
  const hasWork = head.tree !== base.tree;
  const history = new ReviewHistory();
  return {
    story: [
      hasWork && section('The whole change so far', await diffs.between(base.commit, head.commit, 'change')),
      await history.attempts(brief.attempts, base.commit, diffs),
      history.openFindings(brief.findings),
    ],
    now: section(
      'Now',
      ...(brief.phase === 'respec' ? [instructions('architect-respec')] : aboutThePlan(brief)),
      hasWork
        ? 'The working directory holds the files with the change so far.'
        : "The working directory holds the base commit's files.",
    ),
  };
}

function aboutThePlan({ spec, request, comments, needsApproval }: ArchitectBrief): Part[] {
  const wasSentBack = comments.some(
    ({ signal, onPlan, outdated }) => !outdated && (signal === 'reopen' || (signal === 'requestChanges' && onPlan)),
  );
  const withSpec = wasSentBack
    ? 'A person has read the spec above, and asked for changes. Revise it as their latest words say, keep what they did not object to, and give the whole spec again.'
    : "Write the spec for this request. The one above is a person's draft: keep its decisions, and fill in what it leaves open.";
  return [
    spec && spec !== request ? withSpec : 'Write the spec for this request.',
    needsApproval &&
      'A person approves it before any work begins, so put the choices that are theirs to check at the top.',
  ];
}
