import { fenced, printable } from './escaping.js';

// A forge, and every bot on it, reads commands in plain text, even inside code. So the words themselves are broken, by a
// character that takes no room.

const BREAK = '\u200b';

/** Each ends where the break goes. */
const TRIGGERS = new RegExp(
  [
    // A mention. An e-mail address is none.
    /(?<![a-z\d])@(?=[\w-])/,
    // An issue or a pull request, by number or by address. A word before it could close it, and a forge can add such words.
    /(?:[#!]|\bGH-|\/(?:issues|pulls?)\/)(?=\d)/,
    // A bot's command.
    /^[ \t>]*\/(?=[a-z][\w-]*(?:\s|$))/,
    // What keeps CI from running.
    /\[(?=(?:skip|no)[ -](?:ci|actions)\]|(?:ci|actions)[ -]skip\])/,
    // Trailers that speak for a person, or to CI.
    /^[ \t]*(?:[a-z-]+-by|on-behalf-of|skip-checks)(?=[ \t]*:)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gim',
);

/** Plain text that mentions nobody, closes nothing and runs no command: for titles and commit messages. */
export function inert(text: string): string {
  return printable(text).replace(TRIGGERS, `$&${BREAK}`);
}

/** The same as a forge's Markdown, which shows it as it was written. */
export function inertMarkdown(text: string): string {
  return inert(text)
    .replace(/[\\`*[\]~|$]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replace(/[&<>]/g, (character) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;' })[character] ?? '')
    .replace(/^([ \t]*)([-+#=:]|\d+(?=[.)]))/gm, (_, space: string, mark: string) =>
      /\d/.test(mark) ? `${space}${mark}\\` : `${space}\\${mark}`,
    )
    .replace(/^[ \t]+/gm, (space) => '\u00a0'.repeat(space.length));
}

export function inertBlock(text: string): string {
  return fenced(inert(text));
}

/** Gitea takes a title that starts so for a draft's. */
export function inertTitle(text: string): string {
  return inert(text).replace(/^\[?W(?=IP)/i, `$&${BREAK}`);
}
