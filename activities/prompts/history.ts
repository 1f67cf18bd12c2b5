import type { Attempt, Finding, Review } from '../../contract/index.js';
import type { Store } from '../../host/git/store.js';
import {
  describeDispute,
  describeOpenFinding,
  describeRemark,
  describeRound,
  describeStanding,
} from '../../text/index.js';
import { attemptDiff } from '../workspace/diff.js';
import { joinParts, type Part, quoted, section } from './parts.js';

/** Older attempts are named by their commits, so that a long ladder cannot outgrow a model's context. */
const DIFFS_SHOWN = 12;

const SOURCES: Record<Review['source'], string> = {
  reviewers: 'The review',
  checks: 'The checks failed',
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

  review({ source, summary, findings, stage }: Review): string {
    const lines = [
      summary && this.once(summary, '(The same report as before.)'),
      ...findings.map((remark) => this.once(describeRemark(remark), `${remark.id}: repeated word for word.`)),
    ];
    return `${SOURCES[source]}${source === 'reviewers' ? ` (stage ${stage})` : ''}:\n${quoted(lines.filter(Boolean).join('\n\n'))}`;
  }

  async attempts(store: Store, attempts: readonly Attempt[], scratchDir: string): Promise<Part> {
    const parts: Part[] = [];
    for (const [index, { from, review, workerSummary, outdated }] of attempts.entries()) {
      const shown = from !== review.commit && attempts.length - index <= DIFFS_SHOWN;
      const diff = shown && (await attemptDiff(store, from, review.commit, scratchDir));
      const elsewhere =
        from === review.commit ? 'It changed nothing.' : `What it changed: git diff ${from} ${review.commit}`;
      parts.push(
        `## The attempt in ${describeRound(review)}${outdated ? ', under an earlier spec' : ''}`,
        diff ? `What it changed:\n${quoted(this.once(diff, '(The same change as before.)'), 'diff')}` : elsewhere,
        workerSummary && `The worker said:\n${quoted(this.once(workerSummary, '(The same as before.)'))}`,
        this.review(review),
      );
    }
    return section('The attempts so far, oldest first', joinParts(...parts));
  }

  openFindings(findings: readonly Finding[]): Part {
    const lines = findings.map((finding) =>
      this.told.has(describeRemark(finding))
        ? `${finding.id}, above: ${describeStanding(finding)}.${describeDispute(finding)}`
        : describeOpenFinding(finding),
    );
    return section('The open findings', quoted(lines.join('\n\n')));
  }
}
