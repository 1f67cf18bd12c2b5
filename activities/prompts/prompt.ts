import type { Brief, ShellLine } from '../../contract/index.js';
import type { Store } from '../../host/git/store.js';
import { readLessons } from '../../project/lessons.js';
import type { Settings } from '../../project/settings.js';
import { baseFacts } from '../workspace/base-facts.js';
import type { Merge } from '../workspace/branch/base.js';
import { scratchDirOf } from '../workspace/checkout/agent-repository.js';
import { architectSections } from './architect.js';
import { commentsSection } from './comments.js';
import { Diffs } from './diffs.js';
import { fitPrompt } from './fit.js';
import { guidanceSection } from './guidance.js';
import { instructions, lessonsSection, type Part, quoted, type Round, section } from './parts.js';
import { reviewerSections, stageSection } from './reviewer.js';
import { styleSection, workerSections } from './worker.js';

/** What the engine found as it readied the agent's checkout. */
interface CheckoutFacts {
  dir: string;
  /** How `setup` failed there. */
  setupFailure?: string;
  /** A folder with copies of the files that the last commit lacks. */
  keptFiles?: string;
  /** The merge of the base branch that the worker's files come from. */
  merge?: Merge;
}

/** What stays the same from round to round comes first, so that providers can cache it. */
export async function promptFor(
  settings: Settings,
  store: Store,
  brief: Brief,
  checkout: CheckoutFacts,
): Promise<string> {
  const scratchDir = scratchDirOf(checkout.dir);
  const facts = await baseFacts(store, brief.position.base.commit);
  const role = instructions(brief.role);
  const request = section('The request', quoted(brief.request));
  const spec = section(specHeading(brief), brief.spec !== brief.request && quoted(brief.spec));
  const { story, now } = await roundOf(store, brief, new Diffs(store, scratchDir), checkout);
  const parts = [
    role,
    await guidanceSection(facts.guidance, scratchDir),
    brief.role !== 'reviewer' && lessonsSection(await readLessons(settings.lessonFiles)),
    brief.role !== 'reviewer' && rulesSection(settings, brief),
    brief.role === 'worker' && styleSection(facts),
    request,
    spec,
    brief.role === 'reviewer' && stageSection(brief),
    commentsSection(brief),
    section(
      'Earlier work on this task has been merged',
      brief.partlyMerged &&
        'It is in the base commit, so no diff against the base shows it. What the files already do counts as done: the change only has to add what is still missing.',
    ),
    ...story,
    ...uncommittedSections(brief, checkout),
    now,
    section(
      'Your last reply could not be used',
      quoted(brief.complaint),
      brief.complaint && 'Answer again, in the form given under "Your reply".',
    ),
  ];
  return await fitPrompt(parts, [role, request, spec, now], scratchDir);
}

function roundOf(store: Store, brief: Brief, diffs: Diffs, { merge }: CheckoutFacts): Promise<Round> {
  switch (brief.role) {
    case 'worker':
      return workerSections(store, brief, diffs, merge);
    case 'reviewer':
      return reviewerSections(store, brief, diffs);
    case 'architect':
      return architectSections(brief, diffs);
  }
}

const lines = (shell: ShellLine[]): Part => quoted(shell.map(({ run }) => run).join('\n'), 'sh');

/** Saying beforehand what the engine will reject saves the round that it would take to find out. */
function rulesSection({ setup, format, checks }: Settings, { role, position }: Brief): Part {
  return section(
    'What every commit must pass',
    checks.length > 0 && `These checks, on a fresh clone of the commit with CI=true:\n${lines(checks)}`,
    setup &&
      checks.length > 0 &&
      `This runs before them, and is all that installs dependencies for them:\n${lines([setup])}`,
    setup && checks.length > 0 && role === 'worker' && 'It has already been run in your working directory.',
    format.length > 0 && `These run before each commit, and what they change is committed:\n${lines(format)}`,
    position.protect.length > 0 &&
      `Nothing that matches these may be added, changed or deleted:\n${quoted(position.protect.join('\n'))}`,
  );
}

function uncommittedSections(
  { role, ignoredFiles, ...brief }: Brief,
  { setupFailure, keptFiles }: CheckoutFacts,
): Part[] {
  const told = 'attempts' in brief ? brief.attempts.at(-1)?.review.summary : undefined;
  return [
    section(
      'Files that the last commit lacks',
      ignoredFiles.length > 0 &&
        `The worker's last run also made these. Git ignores them, so they were not committed and no check saw them:\n${quoted(ignoredFiles.join('\n'))}`,
      ignoredFiles.length > 0 &&
        (role === 'worker'
          ? 'If the change needs one, write it again, and then mend `.gitignore` or use `git add --force`.'
          : 'If the change needs one of them, it is broken.'),
      keptFiles && `Copies of the files that were not committed, with secrets hidden, are in ${keptFiles}`,
    ),
    section(
      'The dependencies in your working directory are incomplete',
      setupFailure &&
        'The set-up works on the base, and fails on the work so far. Mend the cause, and then run it again.',
      setupFailure && !told?.includes(setupFailure) && quoted(setupFailure),
    ),
  ];
}

/** Once work has been done, the spec may ask for what is there already, or speak of code that is gone. */
function specHeading({ role }: Brief): string {
  return role === 'architect'
    ? 'The spec so far, which yours replaces'
    : 'The spec, which is not updated as the work gets done';
}
