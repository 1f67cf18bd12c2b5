/** Spells out the characters that could drive a terminal or reorder what a person reads. */
export function printable(text: string): string {
  return text
    .replace(/\r\n/g, '\n')
    .replace(
      /(?![\n\t])[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
}

/** Temporal UI knows fewer escapes than CommonMark. Entities keep "===" from making a heading, and "1/2" a fraction. */
export function escapeMarkdown(text: string): string {
  return printable(text)
    .replace(/[\\`*_{}[\]()#+\-.!:|&<>~^$]/g, '\\$&')
    .replace(/=(?<=^ *=)|(?<=\d)\//gm, (character) => `&#${character.charCodeAt(0)};`);
}

/** A code block that nothing inside it can close. */
export function fenced(text: string, language = ''): string {
  const longest = (runs: RegExp): number =>
    (text.match(runs) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const backticks = longest(/`{3,}/g);
  // Tildes fence too. With them, a text that is one long run of backticks does not grow to three times its size.
  const tildes = backticks > 100 ? longest(/~{3,}/g) : backticks;
  const fence = tildes < backticks ? '~'.repeat(tildes + 1) : '`'.repeat(backticks + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}
