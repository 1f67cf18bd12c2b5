import type { ArchitectBrief, Brief, ShellLine, WorkerBrief } from '../../contract/index.js';
import type { Store } from '../../host/git/store.js';
import { readLessons } from '../../project/lessons.js';
import type { Settings } from '../../project/settings.js';
import { describeRound } from '../../text/index.js';
import { baseFacts } from '../workspace/base-facts.js';
import type { Merge } from '../workspace/branch/base.js';
import { scratchDirOf } from '../workspace/checkout/agent-repository.js';
import { fitPrompt } from './fit.js';
import { ReviewHistory } from './history.js';
import { guidanceSection, instructions, lessonsSection, type Part, quoted, section, taskSections } from './parts.js';
import { reviewSections } from './review.js';

/** What the engine found as it readied the agent's checkout. */
export interface Surroundings {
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
  surroundings: Surroundings,
): Promise<string> {
  const { base } = brief.position;
  const scratchDir = scratchDirOf(surroundings.dir);
  const role = instructions(brief.role);
  const [request, spec, comments] = taskSections(brief);
  const parts = [
    role,
    guidanceSection(await baseFacts(store, base.commit), base.commit),
    brief.role !== 'reviewer' && lessonsSection(await readLessons(settings.lessonFiles)),
    brief.role !== 'reviewer' && rulesSection(settings, brief),
    request,
    spec,
    comments,
    ...uncommittedSections(brief, surroundings),
    ...(await roundSections(store, brief, scratchDir)),
    section(
      'Your last reply could not be used',
      quoted(brief.complaint),
      brief.complaint && 'Answer again, in the form given under "Your reply".',
    ),
  ];
  return await fitPrompt(parts, [role, request, spec], scratchDir);
}

const lines = (shell: ShellLine[]): Part => quoted(shell.map(({ run }) => run).join('\n'), 'sh');

/** Saying beforehand what the engine will reject saves the round that it would take to find out. */
function rulesSection({ setup, format, checks }: Settings, { position }: Brief): Part {
  return section(
    'What every commit must pass',
    checks.length > 0 && `These checks, on a fresh clone of the commit with CI=true:\n${lines(checks)}`,
    setup && `This runs before them, and is all that installs dependencies for them:\n${lines([setup])}`,
    format.length > 0 && `These run before each commit, and what they change is committed:\n${lines(format)}`,
    position.protect.length > 0 &&
      `These paths must stay as they are in the base:\n${quoted(position.protect.join('\n'))}`,
  );
}

function uncommittedSections(
  { role, ignoredFiles, ...brief }: Brief,
  { setupFailure, keptFiles }: Surroundings,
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
      keptFiles && `Copies of the small files that were not committed, with secrets hidden, are in ${keptFiles}`,
    ),
    section(
      'The dependencies in your working directory are incomplete',
      setupFailure && 'The set-up works on the base, and fails on the work so far.',
      setupFailure && !told?.includes(setupFailure) && quoted(setupFailure),
    ),
  ];
}

function roundSections(store: Store, brief: Brief, scratchDir: string): Promise<Part[]> {
  switch (brief.role) {
    case 'worker':
      return workerSections(store, brief, scratchDir);
    case 'reviewer':
      return reviewSections(store, brief, scratchDir);
    case 'architect':
      return architectSections(store, brief, scratchDir);
  }
}

async function workerSections(store: Store, brief: WorkerBrief, scratchDir: string): Promise<Part[]> {
  const { phase, round, attempts, position } = brief;
  const history = new ReviewHistory();
  const hasWork = !brief.startOver && position.head.tree !== position.base.tree;
  return [
    phase === 'deep'
      ? await history.attempts(store, attempts, scratchDir)
      : section('Why the work was sent back', ...attempts.map(({ review }) => history.review(review))),
    history.openFindings(brief.findings),
    section(
      `Now: ${describeRound(brief)}`,
      instructions(phase === 'respec' && attempts.length > 0 ? 'phase-standard' : `phase-${phase}`),
      phase === 'standard' &&
        round === 0 &&
        'A person sent it back. Their latest request for changes, above, is what to fix; it overrides any finding.',
      phase === 'initial' &&
        hasWork &&
        'The request has been changed. Keep the work so far where it serves the new request, and remove the rest.',
      hasWork
        ? `\`git diff ${position.base.commit}\` shows the work so far.`
        : "The working directory holds the base's files.",
    ),
  ];
}

async function architectSections(store: Store, brief: ArchitectBrief, scratchDir: string): Promise<Part[]> {
  const history = new ReviewHistory();
  return [
    await history.attempts(store, brief.attempts, scratchDir),
    history.openFindings(brief.findings),
    section('Now', instructions(brief.phase === 'respec' ? 'architect-respec' : 'architect-plan')),
  ];
}
