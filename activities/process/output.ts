import type { Readable } from 'node:stream';

/** The longest line, and so the longest reply, that is read whole. */
export const MAX_LINE_LENGTH = 8 * 1024 * 1024;

/** Hands on a stream's text in blocks of whole lines. Nothing piles up, however much a program prints. */
export function readBlocks(stream: Readable, onBlock: (block: string) => void): void {
  let pending = '';
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    const cut = pending.length > MAX_LINE_LENGTH ? chunk.length : chunk.lastIndexOf('\n') + 1;
    if (cut > 0) onBlock(pending + chunk.slice(0, cut));
    pending = cut > 0 ? chunk.slice(cut) : pending + chunk;
  });
  stream.on('close', () => pending && onBlock(pending));
}

/** The end of a text that arrives in pieces. */
export class Tail {
  private readonly pieces: string[] = [];
  private length = 0;
  private total = 0;

  constructor(private readonly maxLength: number) {}

  add(piece: string): void {
    this.pieces.push(piece);
    this.length += piece.length;
    this.total += piece.length;
    while (this.length - (this.pieces[0]?.length ?? 0) >= this.maxLength)
      this.length -= this.pieces.shift()?.length ?? 0;
  }

  toString(): string {
    const lost = this.total - this.maxLength;
    const text = this.pieces.join('').slice(-this.maxLength);
    return lost > 0 ? `[… ${lost} characters left out …]\n${text}` : text;
  }
}
