/** The size of a value as Temporal stores it. */
export function jsonBytes(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value)).length;
}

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

/** Spells out the characters that could drive a terminal or reorder what a person reads. */
export function printable(text: string): string {
  return text
    .replace(/\r\n/g, '\n')
    .replace(
      /(?![\n\t])[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
}

/** The start of a text on one line, for titles and tables. */
export function oneLine(text: string, maxLength = 80): string {
  const start = text.trimStart().slice(0, maxLength * 4);
  const characters = [...printable(start.replace(/\s+/g, ' ').trim())];
  return characters.length > maxLength ? `${characters.slice(0, maxLength - 1).join('')}…` : characters.join('');
}

export function indent(text: string, prefix = '  '): string {
  return text.replace(/^(?=.)/gm, prefix);
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 10);
}

/** Temporal UI knows fewer escapes than CommonMark. Entities keep "===" from making a heading, and "1/2" a fraction. */
export function escapeMarkdown(text: string): string {
  return printable(text)
    .replace(/[\\`*_{}[\]()#+\-.!:|&<>~^$]/g, '\\$&')
    .replace(/=(?<=^ *=)|(?<=\d)\//gm, (character) => `&#${character.charCodeAt(0)};`);
}

/** A code block that nothing inside it can close. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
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
