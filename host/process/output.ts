import type { Readable } from 'node:stream';

const LINE_LENGTH = 256 * 1024;

/**
 * Hands on a stream's text in blocks of whole lines, so that no secret is split before it is hidden. Only a line
 * beyond `maxLineLength` comes in parts. Nothing piles up, however much a program prints.
 */
export function readBlocks(stream: Readable, onBlock: (block: string) => void, maxLineLength = LINE_LENGTH): void {
  let pending = '';
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    const tooLong = pending.length > maxLineLength;
    const cut = chunk.lastIndexOf('\n') + 1 || (tooLong ? chunk.lastIndexOf(' ') + 1 || chunk.length : 0);
    if (cut > 0) onBlock(pending + chunk.slice(0, cut));
    pending = cut > 0 ? chunk.slice(cut) : pending + chunk;
  });
  stream.on('close', () => pending && onBlock(pending));
}

/** The end of a text that arrives in pieces. It reuses one buffer: kept as strings, a flood would swell the heap. */
export class Tail {
  private buffer = Buffer.alloc(0);
  private used = 0;
  private total = 0;

  constructor(private readonly maxBytes: number) {}

  add(piece: string): void {
    const end = piece.slice(-this.maxBytes);
    const bytes = Buffer.byteLength(end);
    if (this.used + bytes > this.buffer.length) this.makeRoom(bytes);
    this.used += this.buffer.write(end, this.used);
    this.total += Buffer.byteLength(piece);
  }

  toString(): string {
    const lost = this.total - this.maxBytes;
    const text = this.kept().toString();
    // The cut may fall inside a character.
    return lost > 0 ? `[… ${lost} bytes left out …]\n${text.replace(/^\uFFFD+/, '')}` : text;
  }

  private kept(): Buffer {
    return this.buffer.subarray(Math.max(0, this.used - this.maxBytes), this.used);
  }

  private makeRoom(bytes: number): void {
    const kept = this.kept();
    const needed = kept.length + bytes;
    if (this.buffer.length < 1.5 * needed) this.buffer = Buffer.alloc(2 * needed);
    this.used = kept.copy(this.buffer);
  }
}
