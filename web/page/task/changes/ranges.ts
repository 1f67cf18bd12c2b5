import type { Remark, TaskEvent, TaskState } from '../../../../contract/index.js';
import { shortCommit } from '../../../../text/words.js';
import { commitOnScreen } from '../../../api/commit-on-screen.js';
import { roundTitle } from '../../words.js';
import type { Step } from '../steps.js';

interface Range {
  /** Names it in the address. */
  name: string;
  label: string;
  from: string;
  to: string;
}

/** The whole change, what is new to this person, and each commit. */
export function rangesOf(state: TaskState, events: TaskEvent[], steps: Step[], user: string): Range[] {
  const to = commitOnScreen(state);
  if (!to || !state.baseCommit) return [];
  const decided = steps
    .filter((step) => step.kind === 'hold')
    .findLast(({ decision }) => decision?.by?.toLowerCase() === user.toLowerCase())?.hold;
  const commits = events
    .filter((event) => event.type === 'commit')
    .filter(({ commit, previous }) => commit !== previous);
  return [
    { name: '', label: 'The whole change', from: state.baseCommit, to },
    ...(decided?.commit
      ? [{ name: 'new', label: `Since you last decided (hold ${decided.number})`, from: decided.commit, to }]
      : []),
    ...commits.map(({ seq, author, round, phase, commit, previous }) => ({
      name: String(seq),
      label: `${author === 'person' ? "A person's commit" : roundTitle({ round, phase })} (${shortCommit(commit)})`,
      from: previous,
      to: commit,
    })),
  ];
}

/** What was said of a commit. An open finding from an earlier one is shown too, but its line may have moved. */
export function remarksAt(
  commit: string,
  state: TaskState,
  events: TaskEvent[],
): { remark: Remark; isPlaced: boolean }[] {
  const said = new Map<string, Remark>();
  for (const event of events)
    if (event.type === 'review' && event.commit === commit)
      for (const remark of event.findings) said.set(remark.id, remark);
  const open = commit === commitOnScreen(state) ? state.findings : [];
  return [
    ...open.map((remark) => ({ remark, isPlaced: said.has(remark.id) })),
    ...[...said.values()]
      .filter(({ id }) => !open.some((finding) => finding.id === id))
      .map((remark) => ({ remark, isPlaced: true })),
  ];
}
