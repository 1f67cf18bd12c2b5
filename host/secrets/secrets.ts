import { createReadStream, type PathLike } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { findTokens, type Secret } from './tokens.js';
import { isMadeUp, isStock, looksRandom, mixesLettersAndDigits, passwordsIn } from './values.js';

/** A shorter value is more likely an ordinary word than a secret, and hiding it would garble every text. */
export const MIN_SECRET_LENGTH = 8;

export const REDACTED = '[redacted]';
const SCAN_BYTES = 256 * 1024;
const PIECE_BYTES = 4 * SCAN_BYTES;
/** More than the longest private key, so that none is cut in two. */
const OVERLAP_BYTES = 16 * 1024;
const SAMPLE_HOST = /@([^./]*([:/]|$)|127\.|[^/]*(example|\.(test|local|invalid)\b))/i;

export interface KnownSecret extends Secret {
  /** The name of the variable or setting that holds it. */
  name: string;
}

export interface ChangedFile {
  path: string;
  content: Buffer;
  before?: Buffer;
}

/** The secrets that lastword has seen, and those that it can tell by their format. */
export class Secrets {
  /** Each way that a known secret may be written, longest first. */
  private readonly forms: KnownSecret[];

  constructor(known: KnownSecret[]) {
    const forms = known.flatMap((secret) => formsOf(secret.value).map((value) => ({ ...secret, value })));
    const distinct = new Map(forms.map((form) => [form.value, form]));
    this.forms = [...distinct.values()].sort((a, b) => b.value.length - a.value.length);
  }

  readonly redact = (text: string): string => {
    // Tokens first: one with a known part blanked out would no longer be recognised.
    let hidden = text;
    for (const token of new Set(findTokens(text).map(({ value }) => value)))
      hidden = hidden.replaceAll(token, () => withoutSecret(token));
    return this.forms.reduce((rest, { value }) => rest.replaceAll(value, REDACTED), hidden);
  };

  /** The secrets that a file has gained. Each `value` is as the file spells it. */
  async findIn({ content, before }: ChangedFile): Promise<Secret[]> {
    const found = new Map<string, string>();
    for (let start = 0; start < content.length; start += SCAN_BYTES) {
      if (start > 0) await setImmediate();
      const text = textOf(content.subarray(start, start + SCAN_BYTES + OVERLAP_BYTES));
      const known = this.forms.filter((form) => isWrittenIn(text, form));
      for (const { kind, value } of [...findTokens(text).filter(isReal), ...known]) found.set(value, kind);
    }
    const old = before && found.size > 0 ? textOf(before) : '';
    return [...found].flatMap(([value, kind]) => (old.includes(value) ? [] : { kind, value }));
  }
}

/** A file that may not fit in memory, in pieces that overlap, so that each secret is whole in one of them. */
export async function* overlappingPieces(file: PathLike): AsyncGenerator<Buffer> {
  let overlap: Buffer = Buffer.alloc(0);
  for await (const piece of createReadStream(file, { highWaterMark: PIECE_BYTES })) {
    yield Buffer.concat([overlap, piece]);
    overlap = piece.subarray(-OVERLAP_BYTES);
  }
}

/** Without its NULs, ASCII in UTF-16 reads as it does in UTF-8. */
function textOf(bytes: Buffer): string {
  return bytes.toString().replace(/\0+/g, '');
}

/** Output is redacted a block of lines at a time, so each line of a secret is one too. */
function formsOf(secret: string): string[] {
  return secret
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line.length >= MIN_SECRET_LENGTH && !isStock(line) && !isFraming(line, secret))
    .flatMap((line) => [
      line,
      JSON.stringify(line).slice(1, -1),
      encodeURIComponent(line.toWellFormed()),
      ...inBase64(line),
    ]);
}

/** What a secret of several lines shares with others of its format: PEM's armour, the fields of a JSON key. */
function isFraming(line: string, secret: string): boolean {
  return secret.includes('\n') && /^(-----[A-Z ]+-----|"\w+": .*)$/.test(line);
}

/** Inside a longer text, base64 spells a value in one of three ways, by where it starts. */
function inBase64(value: string): string[] {
  const bytes = Buffer.from(value);
  const middles = [0, 1, 2].map((skip) => bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3)));
  return [bytes, ...middles].map((part) => part.toString('base64')).filter((form) => form.length >= 12);
}

/** A URL stays readable without its password. */
function withoutSecret(token: string): string {
  const [password] = passwordsIn(token);
  if (!password) return REDACTED;
  return isStock(password) ? token : token.replace(`${password}@`, `${REDACTED}@`);
}

/** A password that is a mere word or number turns up by chance, so it counts only beside its name, or in a URL. */
function isWrittenIn(text: string, { name, value }: KnownSecret): boolean {
  if (!text.includes(value)) return false;
  if (value.length >= 16 || !/^([a-z_-]+|\d+)$/i.test(value) || text.includes(`:${value}@`)) return true;
  const key = name.slice(name.lastIndexOf('.') + 1);
  return text.split('\n').some((line) => line.includes(value) && line.includes(key));
}

/** Manuals and tests are full of strings in a token's format, and refusing one costs a round. */
function isReal({ value }: Secret): boolean {
  if (value.includes('PRIVATE KEY')) return true;
  const [password] = passwordsIn(value);
  if (password) return looksRandom(password) && !isMadeUp(password) && !SAMPLE_HOST.test(value);
  return mixesLettersAndDigits(value) && !isMadeUp(value);
}
