import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';

// A patch can be of any size and any encoding. It is read in pieces, as Latin-1, in which a character is a byte.

/** Not `^`, which would also match after a carriage return in a file's content. */
const FILE_START = /(?<=\n)(?=diff --git )/;

export function splitByFile(patch: string): string[] {
  return patch ? patch.split(FILE_START) : [];
}

/** The patch in pieces of whole lines, none of which has lines of two files. */
export async function* piecesOf(file: string): AsyncGenerator<string> {
  let pending = '';
  for await (const chunk of createReadStream(file, 'latin1') as AsyncIterable<string>) {
    const cut = chunk.lastIndexOf('\n') + 1;
    if (cut > 0) yield* splitByFile(pending + chunk.slice(0, cut));
    pending = cut > 0 ? chunk.slice(cut) : pending + chunk;
  }
}

export const startsFile = (piece: string): boolean => piece.startsWith('diff --git ');

/** Each line is read as UTF-8 if it is that, and else stays Latin-1. A NUL is made visible. */
export function decodePatch(bytes: Buffer): string {
  const decodeLine = (line: string): string => {
    const raw = Buffer.from(line, 'latin1');
    return isUtf8(raw) ? raw.toString() : line;
  };
  const text = isUtf8(bytes) ? bytes.toString() : bytes.toString('latin1').replace(/[^\n]+/g, decodeLine);
  return text.replaceAll('\0', '␀');
}
