import type { Comment, WorkerBrief } from '../../contract/index.js';
import { askedChanges, describeComment } from './comments.js';
import type { Diffs } from './diffs.js';
import { ReviewHistory } from './history.js';
import { instructions, type Part, type Round, section } from './parts.js';

export async function workerSections(brief: WorkerBrief, diffs: Diffs): Promise<Round> {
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
  return {
    story: [...why, history.openFindings(findings)],
    now: section('Now', ...whatToDo(brief, asked), ...aboutFindings(brief), whereTheWorkIs(brief)),
  };
}

const hasWork = ({ startOver, position }: WorkerBrief): boolean =>
  !startOver && position.head.tree !== position.base.tree;

function whatToDo(brief: WorkerBrief, asked: Comment | undefined): Part[] {
  const { phase, attempts, findings, comments } = brief;
  const isFix = phase === 'standard' || (phase === 'respec' && attempts.length > 0);
  if (asked) {
    const isMoreOpen = attempts.length + findings.length > 0;
    return [
      instructions('phase-asked'),
      isMoreOpen && 'What already stood against the work has to be mended too, unless their words overrule it.',
    ];
  }
  if (isFix) {
    if (!hasWork(brief))
      return ['The last attempt was sent back, and nothing of the request has been committed. Implement it.'];
    return [
      instructions('phase-standard'),
      comments.length > 0 && 'If people have asked above for something that is not done yet, do that too.',
    ];
  }
  return [
    instructions(`phase-${phase}`),
    hasWork(brief) &&
      phase !== 'deep' &&
      `The working directory already holds work on this task. Keep what serves the ${phase === 'respec' ? 'new spec' : 'request as it stands above'}, and remove the rest.`,
  ];
}

function aboutFindings({ findings }: WorkerBrief): Part[] {
  return [
    findings.some(({ fixClaimed }) => fixClaimed) &&
      'A finding marked "fix claimed, not yet reviewed" was answered by an earlier run, whose commit never reached the reviewer. See that its fix is in the files, and stays there.',
    findings.length > 0 && instructions('answer-findings'),
  ];
}

function whereTheWorkIs(brief: WorkerBrief): string {
  return hasWork(brief)
    ? `\`git diff ${brief.position.base.commit}\` shows the work so far.`
    : "The working directory holds the base commit's files.";
}
