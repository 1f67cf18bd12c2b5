import { readFileSync, type Stats, statSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { messageOf } from '../text/words.js';
import { unlessMissing } from './files.js';

const MAX_FILE_BYTES = 1024 * 1024;

/** A file that a person wrote, as its editor saved it: UTF-8 or, with a byte order mark, UTF-16; any line ending. */
export function readTextFile(path: string): string {
  requireSmallFile(path, statSync(path));
  return decodeText(readFileSync(path), path);
}

/** The same without blocking, and empty if there is no such file. */
export async function readOptionalTextFile(path: string): Promise<string> {
  const stats = await unlessMissing(stat(path));
  if (!stats) return '';
  requireSmallFile(path, stats);
  return decodeText(await readFile(path), path);
}

function requireSmallFile(path: string, stats: Stats): void {
  if (stats.isDirectory()) throw new Error(`${path} is a folder, not a file`);
  if (stats.size > MAX_FILE_BYTES) throw new Error(`${path} is larger than 1 MB`);
}

export function decodeText(bytes: Uint8Array, name: string): string {
  try {
    const text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
    if (text.includes('\0')) throw new Error('it holds NUL characters');
    return text.replace(/\r\n?/g, '\n');
  } catch (error) {
    throw new Error(`${name} is not UTF-8 text (${messageOf(error)}); save it as UTF-8`);
  }
}

/** For a file that is only searched, where one stray byte must not hide the rest. */
export function decodeLeniently(bytes: Uint8Array): string {
  return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8').decode(bytes).replace(/\r\n?/g, '\n');
}
