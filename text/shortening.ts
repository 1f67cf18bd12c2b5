import { LIMITS } from '../contract/limits.js';
import { jsonBytes } from '../contract/size.js';
import { printable } from './escaping.js';

/** Cuts the middle out of a text that is too long, and says so where it was cut. */
export function shorten(text: string, maxBytes: number): string {
  let result = text;
  let kept = text.length;
  for (let bytes = jsonBytes(text); bytes > maxBytes && kept > 0; bytes = jsonBytes(result)) {
    kept = Math.min(kept - 1, Math.floor((kept * maxBytes) / bytes));
    const head = text.slice(0, Math.ceil(kept / 2)).replace(/[\ud800-\udbff]$/, '');
    const tail = text.slice(text.length - Math.floor(kept / 2)).replace(/^[\udc00-\udfff]/, '');
    result = `${head} [… ${text.length - head.length - tail.length} characters left out …] ${tail}`;
  }
  return result;
}

/** The most that any one of `texts` may take for all to fit: short ones leave their share to long ones. */
export function fairShare(texts: readonly string[], totalBytes: number): number {
  const sizes = texts.map(jsonBytes).sort((a, b) => a - b);
  let left = totalBytes;
  for (const [index, size] of sizes.entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return share;
    left -= size;
  }
  return totalBytes;
}

/** The start of a text on one line, for titles and tables. */
export function oneLine(text: string, maxLength = 80): string {
  const start = text.trimStart().slice(0, maxLength * 4);
  const characters = [...printable(start.replace(/\s+/g, ' ').trim())];
  return characters.length > maxLength ? `${characters.slice(0, maxLength - 1).join('')}…` : characters.join('');
}

/** Keeps a list within `maxBytes`: the oldest entries are condensed first, and dropped last. The newest stays whole. */
export function keepWithin<T>(items: readonly T[], maxBytes: number, condense: (item: T) => T): T[] {
  const kept = [...items];
  let excess = jsonBytes(kept) - maxBytes;
  for (const [index, item] of items.slice(0, -1).entries()) {
    if (excess <= 0) break;
    kept[index] = condense(item);
    excess -= jsonBytes(item) - jsonBytes(kept[index]);
  }
  while (excess > 0 && kept.length > 1) excess -= jsonBytes(kept.shift()) + 1;
  return kept;
}

/** As many paths as a report names, and a count of the rest. */
export function listed(paths: string[], maxLength = 200): string[] {
  const more = paths.length - LIMITS.listedPaths;
  return [
    ...paths.slice(0, LIMITS.listedPaths).map((path) => oneLine(path, maxLength)),
    ...(more > 0 ? [`… and ${more} more`] : []),
  ];
}
