import type { ReviewerBrief } from '../../contract/index.js';
import type { Store } from '../../host/git/store.js';
import {
  describeChange,
  describeCheck,
  describeOpenFinding,
  describeRemark,
  oneLine,
  shortCommit,
} from '../../text/index.js';
import type { Diffs } from './diffs.js';
import { resolutionSection } from './merge.js';
import { instructions, type Part, quoted, type Round, section } from './parts.js';

const NOTES_SHOWN = 30;

/** A stage that has only a name is at least told that. The default one says nothing. */
export function stageSection({ stage, instructions: asked, position }: ReviewerBrief): Part {
  const paths = position.stagePaths.find((other) => other.stage === stage)?.paths;
  if (!asked && !paths && /^review$/i.test(stage)) return false;
  return section(
    'What this review is for',
    asked
      ? `This is the stage "${stage}". Look hardest at what its instructions ask for:\n${quoted(asked)}`
      : `This is the stage "${stage}". If that names a subject, it is yours: look hardest at what can go wrong there.`,
    paths && `The stage runs because the change touches these paths, so begin with them:\n${quoted(paths.join('\n'))}`,
    'Any other blocker that you find still counts.',
  );
}

export async function reviewerSections(store: Store, brief: ReviewerBrief, diffs: Diffs): Promise<Round> {
  const { base, head } = brief.position;
  const { findings, overruled } = brief;
  return {
    story: [
      section('The change', (await diffs.between(base.commit, head.commit, 'change')) || 'There is none.'),
      brief.seen
        ? await sinceSection(brief.seen, head.commit, diffs)
        : await resolutionSection(store, brief.position, diffs),
      checksSection(brief),
      section(
        'Tests of the base that the change deletes or alters',
        head.touchedTests.length > 0 &&
          'Make sure that the task calls for each, and that none was weakened in order to pass.',
        quoted(head.touchedTests.join('\n')),
      ),
      section(
        'Edits to what the checks run or read',
        head.touchedChecks.length > 0 &&
          'A check that passes with these edits says less than it would. Make sure that the task calls for each, and that none makes a check easier to pass.',
        quoted(head.touchedChecks.join('\n')),
      ),
      notesSection(brief),
      section(
        'Findings that a person has overruled',
        overruled.length > 0 &&
          'These are settled, so do not raise them again. A finding that is one of these in other words must have its whole id, as given here. No other may.',
        quoted(overruled.map(describeRemark).join('\n\n')),
      ),
      section('The open findings', quoted(findings.map(describeOpenFinding).join('\n\n'))),
      summariesSection(brief),
    ],
    now: nowSection(brief),
  };
}

async function sinceSection(seen: string, head: string, diffs: Diffs): Promise<Part> {
  const diff = seen !== head && (await diffs.between(seen, head, 'since'));
  return section(
    'What changed since this stage last reviewed it',
    diff ? 'The change above already includes this.' : 'Nothing: the files are the same.',
    diff,
  );
}

function checksSection({ checks: { status, results } }: ReviewerBrief): Part {
  const lead = {
    none: 'This task has no checks, so no test or build has been run on this commit.',
    not_run: 'They have not been run on this commit. A person let it go on without them.',
    passed: 'These ran on a fresh clone of this commit. There is no need to run them again.',
    failed: 'These ran on a fresh clone of this commit. A person let it go on in spite of the failure.',
  }[status];
  return section('The checks', lead, quoted(results.map(describeCheck).join('\n')));
}

function notesSection({ followUps }: ReviewerBrief): Part {
  const notes = followUps.slice(-NOTES_SHOWN).map(({ message }) => oneLine(message, 200));
  return section(
    'Notes already taken, not to be repeated',
    followUps.length > notes.length && `The latest ${notes.length} of ${followUps.length}:`,
    quoted(notes.join('\n')),
  );
}

function summariesSection({ summaries, position: { head } }: ReviewerBrief): Part {
  const occasion = (commit: string | null): string => {
    if (!commit) return 'Of its last run';
    return commit === head.commit ? 'Of this commit' : `Of the earlier commit ${shortCommit(commit)}`;
  };
  const distinct = summaries.filter(({ text }, at) => summaries.findLastIndex((other) => other.text === text) === at);
  return section(
    `What the worker said${distinct.length > 1 ? ', oldest first' : ''}`,
    ...distinct.map(({ commit, text }) => `${occasion(commit)}:\n${quoted(text)}`),
  );
}

function nowSection({
  position: { base, head },
  seen,
  findings,
  comments,
  unchangedSinceRequest,
}: ReviewerBrief): Part {
  return section(
    'Now',
    `Review the commit ${head.commit}. Against the base ${base.commit} it is: ${describeChange(head.change)}.`,
    unchangedSinceRequest &&
      'A person asked for changes, and the files came back unchanged. Unless what they asked for is already there, that is a blocker.',
    comments.some(({ signal, outdated }) => signal === 'comment' && !outdated) &&
      "A person's comment may be newer than the worker's last run. If the change does not do what it asks, that is a blocker all the same, and the worker will then read it.",
    findings.length > 0 && instructions('review-again'),
    findings.some(({ dispute }) => dispute && !dispute.upheld) &&
      'Where the worker disputes one, weigh the evidence, and drop the finding if the worker is right.',
    seen &&
      `${seen === head.commit ? '' : 'Look for anything that the latest changes broke. '}Do not raise the bar: object to code that this stage has already reviewed only for a real fault, or for something that a person has asked for.`,
  );
}
