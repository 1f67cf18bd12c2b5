import MarkdownIt from 'markdown-it';
import { fenced } from '../../text/index.js';

// Whoever labels an issue vouches for what its page shows. Markdown can hold much more than that: comments, the
// definitions, titles and addresses of links, the text of images, attributes, surplus cells. So the text is written anew
// from what would be shown, and nothing else is carried over.

/** Whether text is hidden in it depends on the forge. To drop it could drop part of the request. */
export class MayHideTextError extends Error {
  constructor(what: string) {
    super(`the issue has ${what}, which can hide text from its readers. Remove that, or put it in backticks`);
  }
}

/** Emphasis hides nothing, and so stays as it was typed. */
const parser = new MarkdownIt({ html: true }).disable(['emphasis', 'strikethrough']);
// A forge makes a link of any address.
parser.validateLink = () => true;

type Token = ReturnType<typeof parser.parse>[number];

/** As in a browser, a comment or a tag that is left open runs to the end. */
const MARKUP = /<!--[\s\S]*?(?:-->|$)|<\/?[a-z](?:=\s*(?:"[^"]*"?|'[^']*'?|[^\s>]*)|[^>])*>?|<[!?/][^>]*>?/gi;
const HIDING_ELEMENT =
  /^<(?:audio|canvas|datalist|dialog|frame|frameset|iframe|math|noembed|noframes|noscript|nostyle|object|plaintext|rp|script|select|style|svg|template|textarea|title|video|xmp)\b/i;
/** The one such element that issues often have. It is empty. */
const RECORDING = /<video(?:\s+[\w-]+(?:="[^"<>]*")?)*\s*>\s*<\/video>/gi;
const HIDING_ATTRIBUTE = /^<[a-z].*?[\s/"'](hidden\b|(?:class|style)(?=\s*=))/is;
const LINE_END = /^<(?:br\b|\/(?:div|h\d|li|p|summary|tr)\b)/i;

const IMAGE = '(an image)';

/** Joiners and the emoji selector belong to the characters beside them. */
const INVISIBLE = /(?![\n\t]|\u200c|\u200d|\ufe0f)[\p{Default_Ignorable_Code_Point}\p{Cc}]/gu;

export function withoutInvisible(text: string): string {
  return text.replace(INVISIBLE, '');
}

export function shownText(markdown: string): string {
  const html = parser.parse(markdown, {}).map(written).join('');
  const text = html.replace(RECORDING, '<img>').replace(MARKUP, inPlaceOf);
  return withoutInvisible(parser.utils.unescapeAll(text)).trim();
}

function inPlaceOf(markup: string): string {
  const element = HIDING_ELEMENT.exec(markup)?.[0];
  if (element) throw new MayHideTextError(`the HTML tag ${element}>`);
  if (/^<img\b/i.test(markup)) return IMAGE;
  const attribute = HIDING_ATTRIBUTE.exec(markup.replace(/=\s*("[^"]*"|'[^']*'|[^\s>]*)/g, '= '))?.[1];
  if (attribute) throw new MayHideTextError(`an HTML tag with "${attribute}"`);
  if (/^<\/?(?:del|s|strike)\b/i.test(markup)) return '~~';
  if (/^<\/t[dh]\b/i.test(markup)) return ' | ';
  return LINE_END.test(markup) ? '\n' : '';
}

const PLAIN: Record<string, string> = {
  softbreak: '\n',
  hardbreak: '\n',
  image: IMAGE,
  hr: '---\n\n',
  blockquote_open: '&gt; ',
  heading_close: '\n\n',
  th_open: '| ',
  td_open: '| ',
  th_close: ' ',
  td_close: ' ',
  tr_close: '|\n',
  table_close: '\n',
};

/** Only the issue's own HTML is left to be read as such. */
const escaped = (text: string): string => parser.utils.escapeHtml(text).replaceAll('\\', '&#92;');

function written({ type, content, children, markup, info, tag, level, hidden }: Token): string {
  switch (type) {
    case 'inline':
      // One that nothing refers to is not shown.
      if (/^\[\^[^\]\s]+\]:/m.test(content)) throw new MayHideTextError('a footnote');
      return (children ?? []).map(written).join('');
    case 'html_block':
    case 'html_inline':
      return content;
    case 'text':
      return escaped(content);
    case 'code_inline':
      return escaped(`${markup}${content}${markup}`);
    case 'fence':
    case 'code_block':
      return `${escaped(fenced(content))}\n\n`;
    case 'heading_open':
      return `${'#'.repeat(Number(tag.slice(1)))} `;
    case 'list_item_open':
      return `${' '.repeat(level - 1)}${info}${markup} `;
    case 'paragraph_close':
      return hidden ? '\n' : '\n\n';
    case 'bullet_list_close':
    case 'ordered_list_close':
      return level === 0 ? '\n' : '';
    default:
      return PLAIN[type] ?? '';
  }
}
