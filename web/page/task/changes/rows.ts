import { printable } from '../../../../text/escaping.js';
import type { DiffFile } from '../../../api/shapes.js';

export interface Row {
  kind: 'added' | 'removed' | 'same' | 'gap';
  text: string;
  oldLine?: number;
  newLine?: number;
}

/** Rows are drawn and coloured a block at a time, as they come near the screen. */
export const BLOCK_ROWS = 100;

export function blocksOf({ hunks }: DiffFile): Row[][] {
  const blocks: Row[][] = [];
  const add = (row: Row): void => {
    if ((blocks.at(-1)?.length ?? BLOCK_ROWS) === BLOCK_ROWS) blocks.push([]);
    blocks.at(-1)?.push(row);
  };
  let nextLine = 1;
  for (const { oldStart, newStart, lines } of hunks ?? []) {
    const skipped = newStart - nextLine;
    if (skipped > 0)
      add({ kind: 'gap', text: `${skipped.toLocaleString()} unchanged line${skipped === 1 ? '' : 's'}` });
    let [oldLine, newLine] = [oldStart, newStart];
    for (const line of lines) {
      const text = line.slice(1);
      if (line.startsWith('+')) add({ kind: 'added', text, newLine: newLine++ });
      else if (line.startsWith('-')) add({ kind: 'removed', text, oldLine: oldLine++ });
      else if (line.startsWith('\\')) add({ kind: 'gap', text: text.trim() });
      else add({ kind: 'same', text, oldLine: oldLine++, newLine: newLine++ });
    }
    nextLine = newLine;
  }
  return blocks;
}

/** Nothing in a line of code is invisible. */
export const visible = (text: string): string => printable(text.replace(/\r$/, '␍'));
