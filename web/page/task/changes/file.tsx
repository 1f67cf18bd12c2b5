import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Remark } from '../../../../contract/index.js';
import type { DiffFile } from '../../../api/shapes.js';
import { Icon, LineCounts, Pill } from '../../parts/parts.js';
import type { LineComment } from '../draft.js';
import { FindingCard } from '../findings.js';
import { type Painter, type Piece, painterFor } from './colours.js';
import { LineCommentBox } from './line-comment.js';
import { BLOCK_ROWS, blocksOf, type Row, visible } from './rows.js';

const ROW_PIXELS = 22;
const LONG_LINE = 2000;
const SIGNS = { added: '+', removed: '−', same: ' ' };

interface FileProps {
  file: DiffFile;
  from: string;
  to: string;
  /** Those of this file. `isPlaced` says that the line is one of `to`. */
  remarks: { remark: Remark; isPlaced: boolean }[];
  /** The keys of the viewer's comments. */
  commented: string[];
  /** Missing if the viewer has nothing to send them with. */
  onComment?(comment: LineComment): void;
  /** How many rows to draw at once, without waiting for them to come near. */
  eagerRows: number;
}

function commentOn({ file, from, to }: FileProps, { kind, text, oldLine, newLine }: Row): LineComment {
  const isRemoved = kind === 'removed';
  const [path, commit, line = 0] = isRemoved ? [file.oldPath ?? file.path, from, oldLine] : [file.path, to, newLine];
  return { key: `${commit} ${line} ${path}`, path, line, commit, isRemoved, code: text.trim().slice(0, 200), text: '' };
}

function LongLine({ text }: { text: string }): VNode {
  const [isWhole, setWhole] = useState(false);
  if (isWhole) return <>{visible(text)}</>;
  return (
    <>
      {visible(text.slice(0, LONG_LINE))}{' '}
      <button type="button" class="link" onClick={() => setWhole(true)}>
        Show {(text.length - LONG_LINE).toLocaleString()} more characters
      </button>
    </>
  );
}

function remarksOn({ remarks }: FileProps, { newLine }: Row): Remark[] {
  return remarks.flatMap(({ remark, isPlaced }) => (isPlaced && newLine && remark.line === newLine ? remark : []));
}

function line(props: FileProps, row: Row, pieces: Piece[] | undefined, isFirst: boolean): VNode {
  if (row.kind === 'gap') return <div class="gap">{row.text}</div>;
  const { onComment, commented } = props;
  const comment = commentOn(props, row);
  const [remarks, hasComment] = [remarksOn(props, row), commented.includes(comment.key)];
  const numbers = (
    <>
      <span>{row.oldLine}</span>
      <span>{row.newLine}</span>
    </>
  );
  return (
    <div class={`line ${row.kind}`}>
      {onComment ? (
        <button
          type="button"
          class="numbers"
          tabIndex={isFirst ? 0 : -1}
          aria-label={`Comment on ${comment.isRemoved ? 'removed ' : ''}line ${comment.line}`}
          onClick={() => onComment(comment)}
        >
          {numbers}
        </button>
      ) : (
        <span class="numbers">{numbers}</span>
      )}
      <span class="sign">{SIGNS[row.kind]}</span>
      <code>
        {pieces?.map(({ text, kind }) => (kind ? <span class={`code-${kind}`}>{text}</span> : text)) ??
          (row.text.length > LONG_LINE ? <LongLine text={row.text} /> : visible(row.text))}
      </code>
      {(remarks.length > 0 || hasComment) && (
        <div class="on-line">
          {remarks.map((remark) => (
            <FindingCard key={remark.id} remark={remark} />
          ))}
          {hasComment && <LineCommentBox commentKey={comment.key} />}
        </div>
      )}
    </div>
  );
}

function Block({
  rows,
  index,
  isEager,
  ...props
}: FileProps & { rows: Row[]; index: number; isEager: boolean }): VNode {
  const box = useRef<HTMLDivElement>(null);
  const [isNear, setNear] = useState(false);
  const [painted, setPainted] = useState<ReturnType<Painter>>();
  useEffect(() => {
    if (isNear) {
      // With no colours, it can still be read.
      painterFor(props.file.path).then(
        // One block at a time, so that the browser can answer in between.
        (paint) => setTimeout(() => setPainted(paint?.(rows))),
        () => {},
      );
      return undefined;
    }
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setNear(true),
      { rootMargin: '1200px' },
    );
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, [isNear, rows]);

  const first = index === 0 && rows.find((row) => row.kind !== 'gap');
  if (isNear || isEager)
    return (
      <div ref={box} class={isEager ? undefined : 'block'} style={{ '--height': `${rows.length * ROW_PIXELS}px` }}>
        {rows.map((row) => line(props, row, painted?.get(row), row === first))}
      </div>
    );
  return (
    <div ref={box} style={{ height: `${rows.length * ROW_PIXELS}px` }}>
      <button type="button" class="gap" tabIndex={index === 0 ? 0 : -1} onClick={() => setNear(true)}>
        Show {rows.length} more lines
      </button>
    </div>
  );
}

/** A file is one stop for the Tab key. The arrows go from line to line. */
function moveByArrows(event: KeyboardEvent): void {
  const { key, target, currentTarget } = event;
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (!step) return;
  const buttons = [...(currentTarget as Element).querySelectorAll<HTMLElement>('button.numbers')];
  const at = buttons.indexOf(target as HTMLElement);
  if (at < 0) return;
  event.preventDefault();
  buttons[at + step]?.focus();
}

export function FileDiff(props: FileProps): VNode {
  const { file, remarks, eagerRows } = props;
  const { path, oldPath, status, mode, added, removed, hunks } = file;
  const blocks = useMemo(() => blocksOf(file), [file]);
  const placed = blocks.map((rows) => (remarks.length > 0 ? rows.flatMap((row) => remarksOn(props, row)) : []));
  const others = remarks.filter(({ remark }) => !placed.some((inBlock) => inBlock.includes(remark)));
  return (
    <details class="file card" open>
      <summary>
        <Icon name="chevron" />
        <code>
          {oldPath && `${visible(oldPath)} → `}
          {visible(path)}
        </code>
        {status !== 'changed' && (
          <Pill tone={status === 'added' ? 'good' : status === 'deleted' ? 'bad' : 'plain'}>{status}</Pill>
        )}
        {mode && <Pill tone="warn">mode {mode}</Pill>}
        <LineCounts insertions={added} deletions={removed} />
      </summary>
      {others.length > 0 && (
        <div class="on-line">
          {others.map(({ remark }) => (
            <FindingCard key={remark.id} remark={remark} />
          ))}
        </div>
      )}
      {!hunks?.length && (
        <p class="gap">
          {hunks ? 'No line has changed.' : 'This file is too large to show here. See it with: lastword diff'}
        </p>
      )}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the buttons inside */}
      <div class="code" onKeyDown={moveByArrows}>
        {blocks.map((rows, index) => (
          <Block
            key={rows}
            {...props}
            rows={rows}
            index={index}
            isEager={index * BLOCK_ROWS < eagerRows || !!placed[index]?.length}
          />
        ))}
      </div>
    </details>
  );
}
