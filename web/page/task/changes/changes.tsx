import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { DecisionName, Remark } from '../../../../contract/index.js';
import { plural } from '../../../../text/words.js';
import type { Diff, View } from '../../../api/shapes.js';
import { withQuery } from '../../api.js';
import { useQuery, useResource } from '../../hooks.js';
import { Select } from '../../parts/fields.js';
import { Awaited, Empty, LineCounts } from '../../parts/parts.js';
import { useTask } from '../context.js';
import type { LineComment } from '../draft.js';
import { FindingCard } from '../findings.js';
import { FileDiff } from './file.js';
import { rangesOf, remarksAt } from './ranges.js';

const FILES_AT_ONCE = 150;
/** A diff up to this size is drawn whole, so that the browser's own search finds all of it. */
const SMALL_ROWS = 1500;
const FIRST_ROWS = 100;

const isIn = (path: string, { file }: Remark): boolean => file?.replace(/^\.\//, '') === path;

/** The decision that comments on lines go with, unless the person picks another. */
function carrierOf(choices: View['choices']): DecisionName | undefined {
  return choices.find(({ signal }) => ['requestChanges', 'comment', 'reopen'].includes(signal))?.signal;
}

function Files({ diff }: { diff: Diff }): VNode {
  const task = useTask();
  const { state, events, choices, draft } = task;
  const [{ finding }] = useQuery();
  const [limit, setLimit] = useState(FILES_AT_ONCE);
  const { from, to, files } = diff;
  const canComment = !!carrierOf(choices);
  const commented = draft.lines.map(({ key }) => key);

  const latest = useRef(task);
  latest.current = task;
  const onComment = (comment: LineComment): void => {
    const { draft, edit, choices } = latest.current;
    const signal = draft.signal ?? carrierOf(choices);
    if (!draft.lines.some(({ key }) => key === comment.key)) edit({ signal, lines: [...draft.lines, comment] });
  };

  useEffect(() => {
    const card = finding && document.querySelector<HTMLElement>(`[data-finding="${CSS.escape(finding)}"]`);
    if (!card) return;
    card.scrollIntoView({ block: 'center' });
    card.focus({ preventScroll: true });
  }, [finding]);

  // Typing a comment must not draw the diff again.
  return useMemo(() => {
    const remarks = remarksAt(to, state, events);
    const remarksIn = (path: string): typeof remarks => remarks.filter(({ remark }) => isIn(path, remark));
    const shown = files.filter(({ path }, index) => index < limit || remarksIn(path).length > 0);
    const rowsOf = ({ hunks }: Diff['files'][number]): number =>
      (hunks ?? []).reduce((sum, { lines }) => sum + lines.length, 0);
    let eagerRows =
      files.reduce((sum, file) => sum + rowsOf(file), 0) <= SMALL_ROWS ? Number.POSITIVE_INFINITY : FIRST_ROWS;
    return (
      <>
        {remarks.map(
          ({ remark }) =>
            !files.some(({ path }) => isIn(path, remark)) && <FindingCard key={remark.id} remark={remark} />,
        )}
        {files.length === 0 && <Empty icon="tray" title="No file differs" />}
        {shown.map((file, index) => {
          const drawn = (
            <FileDiff
              key={`${index} ${file.path}`}
              {...{ file, from, to, commented, eagerRows }}
              remarks={remarksIn(file.path)}
              onComment={canComment ? onComment : undefined}
            />
          );
          eagerRows -= rowsOf(file);
          return drawn;
        })}
        {shown.length < files.length && (
          <button type="button" class="button" onClick={() => setLimit(limit + FILES_AT_ONCE)}>
            Show more files ({(files.length - shown.length).toLocaleString()} are left)
          </button>
        )}
      </>
    );
  }, [diff, limit, state.seq, events, canComment, commented.join('\n')]);
}

export function Changes(): VNode {
  const { state, events, steps, me, choices } = useTask();
  const [{ show = '' }, change] = useQuery();
  const ranges = rangesOf(state, events, steps, me.user);
  const range = ranges.find(({ name }) => name === show) ?? ranges[0];
  const path = range && withQuery(`api/tasks/${state.id}/diff`, { from: range.from, to: range.to });
  const { data, error } = useResource<Diff>(path);
  if (!range) return <Empty icon="tray" title="There is no commit yet" />;

  const sum = (count: 'added' | 'removed'): number =>
    (data?.files ?? []).reduce((total, file) => total + file[count], 0);
  return (
    <>
      <div class="spread">
        <Select
          label="Show"
          value={range.name}
          options={ranges.map(({ name, label }) => [name, label])}
          onValue={(name) => change({ show: name, finding: undefined })}
        />
        {!!data?.files.length && (
          <p class="meta">
            <span>
              {plural(data.files.length, 'file')} <LineCounts insertions={sum('added')} deletions={sum('removed')} />
            </span>
            {carrierOf(choices) && <span>Choose a line's number to comment on it</span>}
          </p>
        )}
      </div>
      {data ? <Files key={path} diff={data} /> : <Awaited what="the changes" error={error} />}
    </>
  );
}
