import type { Comment, WorkerBrief } from '../../contract/index.js';
import type { Store } from '../../host/git/store.js';
import { oneLine } from '../../text/index.js';
import type { BaseFacts } from '../workspace/base-facts.js';
import type { Merge } from '../workspace/branch/base.js';
import { askedChanges, describeComment } from './comments.js';
import type { Diffs } from './diffs.js';
import { ReviewHistory } from './history.js';
import { earlierMergeSection, mergeSection } from './merge.js';
import { instructions, type Part, quoted, type Round, section } from './parts.js';

const UNDONE_WISHES = 'If people have asked above for something that is not done yet, do that too.';

export function styleSection({ subjects, commitlint }: BaseFacts): Part {
  return section(
    'How this repository words its commits',
    subjects.length > 0 && `Its latest subjects:\n${quoted(subjects.map((text) => oneLine(text, 120)).join('\n'))}`,
    commitlint && `commitlint is configured in ${commitlint}. Your title and description must keep its rules.`,
  );
}

export async function workerSections(store: Store, brief: WorkerBrief, diffs: Diffs, merge?: Merge): Promise<Round> {
  const { phase, attempts, findings, position } = brief;
  const history = new ReviewHistory();
  const asked = askedChanges(brief);
  // A review's blockers are the open findings, which follow with how each stands.
  const reviews = (): string[] => attempts.map(({ review }) => history.review({ ...review, findings: [] }));
  const why =
    phase === 'deep'
      ? [await history.attempts(attempts, position.base.commit, diffs)]
      : [
          section('Why the work was sent back', ...(asked ? [describeComment(asked)] : reviews())),
          asked && section('What already stood against this work', ...reviews()),
        ];
  const alsoMerges = phase !== 'merge' && merge && merge.conflicts.length > 0;
  return {
    story: [
      wordingSection(brief),
      ...why,
      history.openFindings(findings),
      merge ? await mergeSection(store, position, merge) : await earlierMergeSection(store, position),
    ],
    now: section(
      'Now',
      alsoMerges &&
        'This round has two jobs. First resolve the conflicts above, and say how in your summary. The second follows.',
      ...whatToDo(brief, asked, hasWork(brief, merge)),
      ...aboutFindings(brief),
      hasWork(brief, merge)
        ? `\`git diff ${position.base.commit}\` shows the work so far.`
        : "The working directory holds the base commit's files.",
    ),
  };
}

function hasWork({ startOver, position: { head, base } }: WorkerBrief, merge?: Merge): boolean {
  return merge ? merge.tree !== base.tree || merge.conflicts.length > 0 : !startOver && head.tree !== base.tree;
}

function wordingSection({ wording: { title, description } }: WorkerBrief): Part {
  const given = [title && `title: ${title}`, description && `description: ${description}`].filter(Boolean);
  return section(
    'What the change is called so far',
    quoted(given.join('\n')),
    given.length > 0 && 'Replace any that does not fit the whole change as you leave it.',
  );
}

function whatToDo(
  { phase, attempts, findings, comments }: WorkerBrief,
  asked: Comment | undefined,
  hasWork: boolean,
): Part[] {
  if (phase === 'merge') return [instructions('phase-merge')];
  if (asked) {
    const isMoreOpen = attempts.length + findings.length > 0;
    return [
      instructions('phase-asked'),
      !hasWork && 'Also implement whatever of the request the files do not meet yet.',
      isMoreOpen && 'What already stood against the work has to be mended too, unless their words overrule it.',
      comments.at(-1) !== asked && UNDONE_WISHES,
    ];
  }
  const wishes = comments.length > 0 && UNDONE_WISHES;
  if (phase === 'deep') return [instructions('phase-deep'), wishes];
  if (phase === 'standard' || (phase === 'respec' && attempts.length > 0))
    return [hasWork ? instructions('phase-standard') : instructions('phase-initial'), wishes];
  return [
    instructions(`phase-${phase}`),
    hasWork &&
      `The working directory already holds work on this task. Keep what serves the ${phase === 'respec' ? 'new spec' : 'request as it stands above'}, and remove the rest.`,
  ];
}

function aboutFindings({ phase, findings }: WorkerBrief): Part[] {
  return [
    findings.some(({ fixClaimed }) => fixClaimed) &&
      'A finding marked "fix claimed, not yet reviewed" was answered by an earlier run, whose commit has not reached the reviewer. See that it is fixed in the files that you leave.',
    findings.length > 0 && phase !== 'merge' && instructions('answer-findings'),
  ];
}
