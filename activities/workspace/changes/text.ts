import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js';

const SAMPLES = 16;
const SAMPLE_BYTES = 4096;
const CONTROL = /(?![\t\n\f\r])[^ -\uffff]/g;

/** Pieces from all over, since a script can begin with anything. Each starts at an even offset, as UTF-16 needs. */
function sampleOf(bytes: Buffer): Buffer {
  if (bytes.length <= SAMPLES * SAMPLE_BYTES) return bytes;
  const step = 2 * Math.floor(bytes.length / SAMPLES / 2);
  return Buffer.concat(Array.from({ length: SAMPLES }, (_, n) => bytes.subarray(n * step, n * step + SAMPLE_BYTES)));
}

/** Which UTF-16 it is, if any: by its byte order mark, or by a NUL beside each letter. */
export function utf16Of(bytes: Buffer): 'utf-16le' | 'utf-16be' | undefined {
  const sample = sampleOf(bytes);
  let [even, odd] = [0, 0];
  for (let at = 0; at + 1 < sample.length; at += 2) {
    if (sample[at] === 0) even++;
    if (sample[at + 1] === 0) odd++;
  }
  const marked = getBOMEncoding(bytes);
  // A mark in front of ASCII is a disguise: a shell would still run the lines.
  if (marked && marked !== 'utf-8') return even + odd > sample.length / 8 || !isMostlyText(sample) ? marked : undefined;
  if (Math.min(even, odd) > 0 || Math.max(even, odd) < Math.max(4, sample.length * 0.4)) return undefined;
  return odd > even ? 'utf-16le' : 'utf-16be';
}

/** NULs do not count. One in nine random bytes is a control character, and half of them are no UTF-8. */
export function isMostlyText(bytes: Buffer): boolean {
  const text = sampleOf(bytes).toString().replaceAll('\0', '');
  const controls = text.match(CONTROL)?.length ?? 0;
  const invalid = text.match(/\ufffd/g)?.length ?? 0;
  return controls < text.length / 50 || controls + invalid < text.length / 4 || bytes.length === 0;
}

export function decodeLoosely(bytes: Buffer): string {
  return new TextDecoder(utf16Of(bytes) ?? 'utf-8').decode(bytes);
}
