import { useRef } from 'preact/hooks';
import type { DecisionName, TaskEvent, TaskState } from '../../../contract/index.js';
import { fenced } from '../../../text/escaping.js';
import { shortCommit } from '../../../text/words.js';
import { commitOnScreen } from '../../api/commit-on-screen.js';
import type { Me } from '../../api/shapes.js';
import { storageKey, useStored } from '../storage.js';

export interface LineComment {
  /** Names the line, in the file as it is at `commit`. */
  key: string;
  path: string;
  line: number;
  commit: string;
  isRemoved: boolean;
  code: string;
  text: string;
}

/** What someone is about to send. */
export interface Draft {
  signal?: DecisionName;
  comment: string;
  to: string;
  /** These two are unset until they are edited. */
  request?: string;
  spec?: string;
  lines: LineComment[];
  /** How the task stood when they began. A decision is for that, and for nothing that came later. */
  seen?: { standing: string; seq: number };
  /** Set while the verdict on it is unknown, so that sending it again cannot count twice. */
  requestId?: string;
}

export interface Drafting {
  draft: Draft;
  edit(changes: Partial<Draft>): void;
  discard(): void;
}

const EMPTY: Draft = { comment: '', to: '', lines: [] };

export function seenOf(state: TaskState): NonNullable<Draft['seen']> {
  const standing =
    state.status === 'running' ? 'running' : `${state.status} ${state.hold?.number} ${commitOnScreen(state)}`;
  return { standing, seq: state.seq };
}

export function useDraft({ user, taskQueue }: Me, state: TaskState, events: TaskEvent[]): Drafting {
  const [draft, setDraft] = useStored(storageKey('draft', taskQueue, user, state.id), EMPTY);
  // Deciding begins with reading, so the hold that was first on the screen counts, until they have answered it.
  const read = useRef<Draft['seen']>(undefined);
  const hasAnswered = events.some(
    (event) => event.type === 'decision.accepted' && event.by === user && event.seq > (read.current?.seq ?? 0),
  );
  if (!read.current || hasAnswered) read.current = state.hold ? seenOf(state) : undefined;
  return {
    draft,
    edit: (changes) =>
      setDraft((before) => {
        const next = {
          ...before,
          seen: before.seen ?? read.current ?? seenOf(state),
          requestId: undefined,
          ...changes,
        };
        return next.signal || next.lines.length > 0 || typedIn(next) ? next : EMPTY;
      }),
    discard() {
      read.current = undefined;
      setDraft(() => EMPTY);
    },
  };
}

export const writtenLines = ({ lines }: Draft): LineComment[] => lines.filter(({ text }) => text.trim());

/** The comment as the agents get it, with the comments on lines after it. */
export function commentOf(draft: Draft): string {
  const onLines = writtenLines(draft).map(({ path, line, commit, isRemoved, code, text }) =>
    [
      `${path}:${line} at ${shortCommit(commit)}${isRemoved ? ', a line that was removed' : ''}`,
      fenced(code),
      text.trim(),
    ].join('\n'),
  );
  return [draft.comment.trim(), ...onLines].filter(Boolean).join('\n\n');
}

export function typedIn(draft: Draft): string {
  return [commentOf(draft), draft.request, draft.spec].filter(Boolean).join('\n\n');
}

export function payloadOf(draft: Draft, state: TaskState): object {
  const { signal = 'comment', to, request = state.request, spec } = draft;
  const isForAnyTime = ['comment', 'pause'].includes(signal);
  return {
    comment: commentOf(draft) || undefined,
    ...(!isForAnyTime && {
      hold: state.hold?.number,
      commit: commitOnScreen(state) ?? undefined,
    }),
    ...(signal === 'rescope' && { request }),
    ...(signal === 'reassign' && { to }),
    ...(signal === 'approve' && state.hold?.reason === 'plan' && spec !== state.spec && { spec }),
  };
}
