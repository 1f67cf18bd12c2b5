import { join } from 'node:path';
import type { ReviewerBrief } from '../../contract/index.js';
import type { Store } from '../../host/git/store.js';
import { describeChange, describeOpenFinding, describeRemark, oneLine } from '../../text/index.js';
import { excerptOfDiff } from '../workspace/diff.js';
import { instructions, joinParts, type Part, quoted, section } from './parts.js';

const DIFF_BYTES = 150 * 1024;

async function diffPart(store: Store, from: string, to: string, file: string): Promise<string> {
  if (from === to) return 'Nothing.';
  const { patch, omitted } = await excerptOfDiff(store, from, to, file, DIFF_BYTES);
  if (!omitted) return quoted(patch, 'diff') || 'Nothing.';
  return joinParts(
    quoted(patch, 'diff'),
    'The diff is too large for this prompt. These files were left out, and are as much under review as the rest:',
    quoted(omitted),
    `Read them in the working directory. The whole diff is in the file ${file}.`,
  );
}

/** A second review gets the change in two parts, as it was last seen and what came since, so that no hunk is in both. */
export async function reviewSections(store: Store, brief: ReviewerBrief, scratchDir: string): Promise<Part[]> {
  const { base, head } = brief.position;
  const { seen, findings, followUps } = brief;
  const [change, since] = await Promise.all([
    diffPart(store, base.commit, seen ?? head.commit, join(scratchDir, 'change.diff')),
    seen && diffPart(store, seen, head.commit, join(scratchDir, 'since.diff')),
  ]);
  return [
    section(seen ? 'The change, as this stage last reviewed it' : 'The change', change),
    section('What changed since that review', since),
    section(
      'Tests of the base that the change deletes or alters',
      head.touchedTests.length > 0 &&
        'Make sure that the request calls for each, and that none was weakened in order to pass.',
      quoted(head.touchedTests.join('\n')),
    ),
    section(
      'Edits to what the checks run or read',
      head.touchedChecks.length > 0 &&
        'The checks ran with these edits, so their passing says less than it would. Make sure that the request calls for each, and that none makes a check easier to pass.',
      quoted(head.touchedChecks.join('\n')),
    ),
    section(
      'Notes already taken, not to be repeated',
      quoted(
        followUps
          .slice(-30)
          .map(({ message }) => oneLine(message, 200))
          .join('\n'),
      ),
    ),
    section(
      'Findings that a person has overruled',
      brief.overruled.length > 0 && 'These are settled. Do not raise them again, and give no new finding their ids.',
      quoted(brief.overruled.map(describeRemark).join('\n\n')),
    ),
    section("The worker's account", ...brief.summaries.map(({ text }) => quoted(text))),
    section('The open findings', quoted(findings.map(describeOpenFinding).join('\n\n'))),
    section(
      'Now',
      `Review the commit ${head.commit} for the stage "${brief.stage}". Against the base ${base.commit} it is: ${describeChange(head.change)}.`,
      brief.unchangedSinceRequest &&
        'A person asked for changes, and the files came back unchanged. Unless what they asked for is already there, that is a blocker.',
      findings.length > 0 && instructions('review-again'),
    ),
  ];
}
