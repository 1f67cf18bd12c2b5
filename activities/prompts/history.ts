import type { Attempt, Finding, Review } from '../../contract/index.js';
import {
  describeDispute,
  describeOpenFinding,
  describeRemark,
  describeRound,
  describeStanding,
} from '../../text/index.js';
import type { Diffs } from './diffs.js';
import { joinParts, type Part, quoted, section } from './parts.js';

/** Older attempts have their diffs in files, so that a long ladder cannot outgrow a model's context. */
const DIFFS_SHOWN = 12;

const SOURCES: Record<Review['source'], string> = {
  reviewers: 'The stage',
  checks: 'The checks failed',
  ci: "The forge's CI failed",
  protect: 'A protected path was changed',
  left_out: 'Files were left out of the commit',
  markers: 'Conflict markers were left in',
  stall: 'The round stalled',
};

/** Tells reviews one after another, and never the same text twice. */
export class ReviewHistory {
  private readonly told = new Set<string>();

  private once(text: string, repeat: string): string {
    if (this.told.has(text)) return repeat;
    this.told.add(text);
    return text;
  }

  review({ source, verdict, summary, findings, stage }: Review): string {
    const lines = [
      summary && this.once(summary, '(The same report as before.)'),
      ...findings.map((remark) => this.once(describeRemark(remark), `${remark.id}: repeated word for word.`)),
    ];
    const heading =
      source === 'reviewers'
        ? `${SOURCES[source]} "${stage}" ${verdict === 'approved' ? 'approved' : 'rejected'} it`
        : SOURCES[source];
    const text = quoted(lines.filter(Boolean).join('\n\n'));
    return text ? `${heading}:\n${text}` : `${heading}.`;
  }

  async attempts(attempts: readonly Attempt[], base: string, diffs: Diffs): Promise<Part> {
    const parts: Part[] = [];
    for (const [index, { from, review, workerSummary, outdated }] of attempts.entries()) {
      const isRecent = attempts.length - index <= DIFFS_SHOWN;
      const diff =
        from !== review.commit &&
        (await (isRecent ? diffs.ofAttempt(from, review.commit) : diffs.ofAttemptInFile(from, review.commit)));
      parts.push(
        `## Attempt ${index + 1}: ${describeRound(review)}${outdated ? ', under an earlier spec' : ''}`,
        diff
          ? `${from === base || review.phase === 'merge' ? 'The change as it left it' : 'What it changed'}:\n${diff}`
          : 'It changed nothing.',
        workerSummary && `The worker said:\n${quoted(this.once(workerSummary, '(The same as before.)'))}`,
        this.review(review),
      );
    }
    return section('The attempts that were sent back, oldest first', joinParts(...parts));
  }

  openFindings(findings: readonly Finding[]): Part {
    const lines = findings.map((finding) =>
      this.told.has(describeRemark(finding))
        ? `${finding.id}, as last worded above: ${describeStanding(finding)}.${describeDispute(finding)}`
        : describeOpenFinding(finding),
    );
    return section('The open findings', quoted(lines.join('\n\n')));
  }
}
