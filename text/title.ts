import { oneLine } from './shortening.js';

/** An issue template's comments, front matter, and headings that only name a field. */
const BOILERPLATE = [
  /^\s*---\n[\s\S]*?\n---\n/,
  /<!--[\s\S]*?(-->|$)/g,
  /^[ \t]*(#{1,6} +|\*\*)(summary|description|describe the \w+|problem|what happened\??|feature request|bug report|context|request)(:?\*\*)?:?[ \t]*$/gim,
];

/** One line that stands for a request, for ids, lists and commits. */
export function titleOf(request: string, maxLength = 80): string {
  const start = request.slice(0, 20_000).replaceAll('\r\n', '\n');
  const text = BOILERPLATE.reduce((rest, pattern) => rest.replace(pattern, ''), start).trim();
  const heading = /^#{1,6} +(.+)/.exec(text)?.[1];
  return oneLine(heading ?? (text.split(/\n[ \t]*\n/)[0] || request), maxLength);
}
