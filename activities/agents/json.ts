import { parseJson } from '../../host/json.js';

/** Reads a stream of JSON lines. Programs add events and print stray text, so what `schema` does not know is passed over. */
export function jsonLines<Event>(
  schema: { safeParse(value: unknown): { data?: Event } },
  onEvent: (event: Event) => void,
): (block: string) => void {
  return (block) => {
    for (const [line] of block.matchAll(/(?<![^\n])\{[^\n]*/g)) {
      const event = schema.safeParse(parseJson(line)).data;
      if (event) onEvent(event);
    }
  };
}

/** The JSON object that a text ends with, bare or in a code fence. Nothing earlier in the text is ever taken for it. */
export function trailingJson(output: string): unknown {
  const trimmed = output.trimEnd();
  let end = trimmed.length;
  while (trimmed[end - 1] === '`') end--;
  const text = trimmed.slice(0, end).trimEnd();
  const start = text.endsWith('}') ? openingBrace(text) : -1;
  if (start < 0) return undefined;
  // A reply that was cut short can end with an object that is only a part of it.
  const isPart = /("\s*:|(["}\]\d]|true|false|null)\s*,|\[)\s*$/.test(text.slice(Math.max(0, start - 200), start));
  return isPart ? undefined : parseJson(text.slice(start));
}

/** Walks back from the last brace, once, so that no output can make this slow. */
function openingBrace(text: string): number {
  let depth = 0;
  let inString = false;
  for (let at = text.length - 1; at >= 0; at--) {
    const character = text[at];
    if (character === '"' && !isEscaped(text, at)) inString = !inString;
    if (inString) continue;
    if (character === '}') depth++;
    if (character === '{' && --depth === 0) return at;
  }
  return -1;
}

function isEscaped(text: string, at: number): boolean {
  let before = at;
  while (text[before - 1] === '\\') before--;
  return (at - before) % 2 === 1;
}
