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

function aboutThePlan({ spec, request }: ArchitectBrief): Part[] {
  return [
    spec && spec !== request
      ? "Write the spec for this request. The one above is a person's draft: keep its decisions, and fill in what it leaves open."
      : 'Write the spec for this request.',
  ];
}
