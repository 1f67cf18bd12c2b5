import colors from 'picocolors';
import type { Review, TaskEvent } from '../contract/index.js';
import {
  describeChange,
  describeCheck,
  describeDuration,
  describeJudge,
  describeRemark,
  describeRound,
  describeRunUsage,
  indent,
  oneLine,
  plural,
  printable,
  shortCommit,
  shorten,
} from '../text/index.js';

const brief = (text: string): string => oneLine(text, 300);

function describeReview(review: Review & { changesRequestedCount: number }): string {
  const judge = review.source === 'reviewers' ? brief(review.stage) : describeJudge(review.source);
  const verdict =
    review.verdict === 'approved'
      ? colors.green('approved')
      : `${colors.yellow('needs work')} (${plural(review.changesRequestedCount, 'rejection')} in a row)`;
  const summary = review.source === 'reviewers' ? brief(review.summary) : printable(shorten(review.summary, 600));
  const findings = review.findings.map((remark) => `${remark.severity} ${brief(describeRemark(remark))}`);
  return `${judge}: ${verdict}\n${indent([summary, ...findings].filter(Boolean).join('\n'))}`.trimEnd();
}

/** One event for a terminal. Whatever an agent or a person wrote in it is made harmless. */
export function describeEvent(event: TaskEvent): string {
  switch (event.type) {
    case 'task.started':
      return `Started from ${brief(event.baseBranch ?? 'the base')} at ${shortCommit(event.baseCommit)}: at most ${event.maxAgentRuns} agent runs before it ends or asks.`;
    case 'task.waiting':
      return `waiting until the task ${event.after} is ${event.until}`;
    case 'phase':
      return colors.bold(describeRound(event).replace('r', 'R'));
    case 'run.started':
      return `${event.role} ${event.agent} started (run ${event.run})`;
    case 'run.finished': {
      const usage = event.usage ? ` in ${describeRunUsage(event.usage)}` : '';
      return `${event.role} ${event.agent} ${event.failure ? `${colors.red('failed')}${usage}: ${brief(event.failure)}` : `finished${usage}`}`;
    }
    case 'run.waiting':
      return `waiting ${describeDuration(Date.parse(event.until) - Date.parse(event.at))} to try ${event.agent} again`;
    case 'spec':
      return `new spec${event.startOver ? ', starting over from the base' : ''}${event.rootCause ? `; root cause: ${brief(event.rootCause)}` : ''}`;
    case 'commit': {
      const whose = event.author === 'person' ? "a person's commit" : 'commit';
      const what =
        event.commit === event.previous
          ? 'no file changed'
          : `${whose} ${shortCommit(event.commit)} (${describeChange(event.change)})`;
      return `${what}${event.summary && `: ${brief(event.summary)}`}`;
    }
    case 'dispute':
      return `the worker disputes ${event.id}: ${brief(event.reason)}`;
    case 'checks':
      return event.results
        .map((result) => `check ${describeCheck(result)} (${describeDuration(result.ms)})`)
        .join('\n');
    case 'review':
      return describeReview(event);
    case 'conflict':
      return `${colors.yellow('conflicts')} with the base at ${shortCommit(event.baseTip)}: ${brief(event.paths.join(', '))}`;
    case 'pull_request.opened':
      return `pull request ${event.number}: ${brief(event.url)}`;
    case 'landing':
      return colors.bold(`Approved at ${shortCommit(event.commit)}; landing on ${brief(event.baseBranch)}`);
    case 'stage.passed':
      if (event.kind === 'skipped') return `stage ${brief(event.stage)} skipped: none of its paths is changed`;
      return `stage ${brief(event.stage)} passed by ${brief(event.by.join(' and '))} at ${shortCommit(event.commit)}`;
    case 'hold.opened':
      return colors.bold(
        `Hold ${event.hold.number} (${event.hold.reason}), for ${brief(event.hold.assignees.join(' or '))}`,
      );
    case 'hold.reminder':
      return `reminded ${brief(event.assignees.join(' and '))} of hold ${event.hold}`;
    case 'decision.accepted':
      return `${event.signal}${event.to ? ` to ${brief(event.to)}` : ''} by ${brief(event.by ?? '')}${event.comment ? `: ${brief(event.comment)}` : ''}`;
    case 'decision.refused':
      return `${event.signal} by ${brief(event.by ?? 'nobody')} ${colors.red('refused')}: ${event.reason}`;
    case 'recipe.changed':
      return event.changes.map(({ key, from, to }) => `${key} is now: ${brief(to)} (was: ${brief(from)})`).join('\n');
    case 'task.ended':
      return colors.bold(`Ended as ${event.status}`);
  }
}
