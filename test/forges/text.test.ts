import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { inert, inertMarkdown, inertTitle } from '../../dist/text/index.js';

const shown = (text) => text.replaceAll('\u200b', '·');

test.each([
  ['Thanks, @lead and (@acme/team), _@x', 'Thanks, @·lead and (@·acme/team), _@·x'],
  ['Fixes #12, acme/shop#3, !4 and gh-5', 'Fixes #·12, acme/shop#·3, !·4 and gh-·5'],
  ['closes https://github.com/acme/shop/issues/7', 'closes https://github.com/acme/shop/issues/·7'],
  ['ok\r\n/merge\n  /lgtm now', 'ok\n/·merge\n  /·lgtm now'],
  ['Tidy [Skip CI] [no ci]', 'Tidy [·Skip CI] [·no ci]'],
  ['x\n\nSigned-off-by: Lead\nskip-checks: true', 'x\n\nSigned-off-by·: Lead\nskip-checks·: true'],
  ['ok\r/merge', 'ok\\u000d/merge'],
])('%j is made harmless', (text, expected) => {
  expect(shown(inert(text))).toBe(expected);
});

test('ordinary text stays as it is', () => {
  const text = 'Write to lead@example.com about C# and a != b.\n/usr/bin/env is used by: everyone';
  expect(inert(text)).toBe(text);
});

test('a title cannot make a draft', () => {
  expect(['WIP: x', '[wip] x'].map(inertTitle).map(shown)).toEqual(['W·IP: x', '[w·ip] x']);
});

test('Markdown is shown as it was written', () => {
  expect(inertMarkdown('# a\n1. *b* snake_case _c_\n    [d](e) <f> &#64;g\n===')).toBe(
    '\\# a\n1\\. \\*b\\* snake_case \\_c\\_\n\u00a0\u00a0\u00a0\u00a0\\[d\\](e) &lt;f&gt; &amp;#\u200b64;g\n\\===',
  );
});

test('whatever the text, only breaks are added, and nothing is left that a forge acts on', async () => {
  const pieces = fc.constantFrom('@', '#', '!', '1', 'a', ' ', '\n', '/', 'GH-', '`', '\\', '<', '&', '_', '[');
  const property = fc.property(fc.string({ unit: pieces, maxLength: 12 }), (text) => {
    expect(inert(text).replaceAll('\u200b', '')).toBe(text);
    for (const made of [inert(text), inertMarkdown(text)]) expect(made).not.toMatch(/(^|\W)@\w|[#!]\d|\bGH-\d|^\/a+$/m);
    expect(inertMarkdown(text).replace(/\\[^a-z\d]/gi, '')).not.toMatch(/[`<[]/);
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});
