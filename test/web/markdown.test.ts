import { expect, test } from 'vitest';
import { tokensOf } from '../../web/page/parts/markdown-tokens.ts';

const TABLE = '| a | b |\n| - | - |\n';

test.for([
  ["a cell beyond the header's", `${TABLE}| 1 | 2 | unseen |`],
  ['the same, with no outer bars and CRLF', 'intro\r\n\r\na | b\r\n-- | --\r\n1 | 2 | unseen'],
  ['the same, in a quotation', '> | a |\n> | - |\n> | 1 | unseen |'],
  ['the same, after an empty cell', `${TABLE}|| 2 | unseen`],
  ['the deepest quotation', `${'>'.repeat(100)} unseen`],
  ['the deepest list', `${'- '.repeat(50)}unseen`],
  ['what follows it', `${'- '.repeat(60)}x\n\nunseen`],
])('%s is shown', ([, text]) => {
  expect(tokensOf(text).map(({ content }) => content)).toContainEqual(expect.stringContaining('unseen'));
});

test('a table that loses nothing stays a table, also beside one that would', () => {
  const types = tokensOf(`${TABLE}| 1 | 2 | 3 |\n\n${TABLE}| x \\| y | 2 |\n| 1 |`).map(({ type }) => type);
  expect([types[0], types[1], types.at(-1)]).toEqual(['code_block', 'table_open', 'table_close']);
});
