import type { refractor as Refractor, Syntax } from 'refractor/core';
import { type Row, visible } from './rows.js';

/** Each grammar is a file of its own, fetched when a diff needs it. */
const GRAMMARS: [names: RegExp, load: () => Promise<{ default: Syntax }>][] = [
  [/\.[cm]?jsx?$/, () => import('refractor/jsx')],
  [/\.[cm]?ts$/, () => import('refractor/typescript')],
  [/\.tsx$/, () => import('refractor/tsx')],
  [/\.jsonc?$/, () => import('refractor/json')],
  [/\.(html?|xml|svg|vue|svelte)$/, () => import('refractor/markup')],
  [/\.(css|scss|less)$/, () => import('refractor/scss')],
  [/\.pyi?$/, () => import('refractor/python')],
  [/\.go$/, () => import('refractor/go')],
  [/\.rs$/, () => import('refractor/rust')],
  [/\.java$/, () => import('refractor/java')],
  [/\.kts?$/, () => import('refractor/kotlin')],
  [/\.swift$/, () => import('refractor/swift')],
  [/\.(c|h|cc|cpp|hpp)$/, () => import('refractor/cpp')],
  [/\.cs$/, () => import('refractor/csharp')],
  [/(\.rb|gemfile)$/, () => import('refractor/ruby')],
  [/\.php$/, () => import('refractor/php')],
  [/\.exs?$/, () => import('refractor/elixir')],
  [/\.(ba|z)?sh$/, () => import('refractor/bash')],
  [/\.sql$/, () => import('refractor/sql')],
  [/\.ya?ml$/, () => import('refractor/yaml')],
  [/\.toml$/, () => import('refractor/toml')],
  [/\.tf$/, () => import('refractor/hcl')],
  [/\.md$/, () => import('refractor/markdown')],
  [/dockerfile$/, () => import('refractor/docker')],
  [/makefile$/, () => import('refractor/makefile')],
];

/** A grammar's patterns can take very long over a generated line. */
const LONGEST_LINE = 500;

export type Piece = { text: string; kind?: string };
export type Painter = (rows: Row[]) => Map<Row, Piece[]>;

type Tree = ReturnType<typeof Refractor.highlight>;

function linesOf(tree: Tree): Piece[][] {
  const lines: Piece[][] = [[]];
  const walk = (node: Tree | Tree['children'][number], kind?: string): void => {
    if (node.type === 'text')
      for (const [index, text] of node.value.split('\n').entries()) {
        if (index > 0) lines.push([]);
        if (text) lines.at(-1)?.push({ text, kind });
      }
    const own = node.type === 'element' ? (node.properties.className as string[])[1] : undefined;
    if ('children' in node) for (const child of node.children) walk(child, own ?? kind);
  };
  walk(tree);
  return lines;
}

export async function painterFor(path: string): Promise<Painter | undefined> {
  const load = GRAMMARS.find(([names]) => names.test(path.toLowerCase()))?.[1];
  if (!load) return undefined;
  const [{ refractor }, { default: grammar }] = await Promise.all([import('refractor/core'), load()]);
  refractor.register(grammar);
  return (rows) => {
    const painted = new Map<Row, Piece[]>();
    // Each side is read as the code that it is, so that a string or a comment can span lines.
    for (const kind of rows.some((row) => row.kind === 'removed') ? ['removed', 'added'] : ['added']) {
      const side = rows.filter((row) => (row.kind === kind || row.kind === 'same') && row.text.length <= LONGEST_LINE);
      const lines = linesOf(refractor.highlight(side.map(({ text }) => visible(text)).join('\n'), grammar.displayName));
      for (const [index, row] of side.entries()) {
        const pieces = lines[index] ?? [];
        // Colours are never worth a line that differs from the file's.
        if (pieces.map(({ text }) => text).join('') === visible(row.text)) painted.set(row, pieces);
      }
    }
    return painted;
  };
}
