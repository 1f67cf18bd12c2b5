// Whatever agents read in a text, people must see. Where Markdown would drop some, the text is shown as it was written.
import MarkdownIt from 'markdown-it';

const MAX_NESTING = 100;

// Markup stays text, and an image becomes a link. A link's definition would be hidden.
const parser = new MarkdownIt({ html: false, breaks: true, maxNesting: MAX_NESTING }).disable(['image', 'reference']);
parser.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);

export type Token = ReturnType<typeof parser.parse>[number];

function asWritten(token: Token, content: string): Token {
  return Object.assign(token, { type: 'code_block', nesting: 0, content });
}

/** The line may begin with the marks of a quotation. */
function cellsIn(line: string): number {
  return line
    .replace(/^[\s>]*\|?/, '')
    .trimEnd()
    .replace(/(?<!\\)\|$/, '')
    .split(/(?<!\\)\|/).length;
}

export function tokensOf(text: string): Token[] {
  const parsed = parser.parse(text, {});
  const tooDeep = parsed.find(({ level, nesting }) => nesting === 1 && level + 1 >= MAX_NESTING);
  if (tooDeep) return [asWritten(tooDeep, text)];

  const lines = text.split(/\r\n?|\n/);
  const tokens: Token[] = [];
  let tableAt = 0;
  for (const token of parsed) {
    if (token.type === 'table_open') tableAt = tokens.length;
    tokens.push(token);
    if (token.type !== 'table_close') continue;
    const rows = lines.slice(...(tokens[tableAt]?.map ?? []));
    const columns = tokens.slice(tableAt).filter(({ type }) => type === 'th_open').length;
    if (rows.slice(2).some((row) => cellsIn(row) > columns))
      tokens.splice(tableAt, tokens.length, asWritten(token, rows.join('\n')));
  }
  return tokens;
}
