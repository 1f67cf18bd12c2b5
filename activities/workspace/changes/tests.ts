import { extname } from 'node:path';
import picomatch from 'picomatch';
import type { Change } from './list.js';

/** The ways in which test runners find their files. */
const CONVENTIONS = [
  '**/{test,tests,spec,specs,__tests__,__snapshots__,testdata,e2e}/**',
  '**/*[._-]{test,tests,spec}.*',
  '**/{test,tests}.*',
  '**/test[_-]*',
  '**/*{Test,Tests,Spec}.*',
].map((glob) => picomatch(glob, { dot: true, flags: 's' }));

const SCRIPT = /\.[cm]?[jt]sx?$/;
/** It switches off the tests around it, in some runners those of other files too. */
const ONLY = /\b(it|test|describe|suite|context)(\.\w+)?\.only\b|\bf(it|describe)\(|\bonly: *true/g;
const SKIP = new RegExp(
  [
    /\b(it|test|describe|suite|context|this|t|ctx)(\.\w+)?\.(skip|skipIf|fails|failing|fixme)\b|\bx(it|test|describe|context)\b/,
    /\b(skip|todo): *(true|['"])|^\s*(skip|pending)( ['"]|$)/,
    /\bpytest\.(mark\.)?(skip|xfail|importorskip)|@(unittest\.)?(skip|expectedFailure)|[sS]kipTest\b|__test__ *= *False/,
    /\.Skip(f|Now)?\(|^\/\/go:build |#\[ignore|@(Disabled|Ignore)|\[Ignore|\bSkip *= *"|markTestSkipped|XCTSkip|@tag :skip/,
    // Leaving early, or opening a comment around what follows.
    /(process\.exit|sys\.exit|os\.Exit)\(0?\)|^\s*(exit( 0)?|\/\*);?$/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gm',
);

export const isTest = (path: string): boolean => CONVENTIONS.some((matches) => matches(path));

/** Rust keeps its tests at the end of the file that they test. */
const mayHoldTests = (path: string): boolean => isTest(path) || path.endsWith('.rs');

function testsIn(path: string, text: string): string {
  return isTest(path) ? text : (/#\[(cfg\(test\)|test)\].*/s.exec(text)?.[0] ?? '');
}

/** Whether `describeTestChange` needs the file's text. */
export function concernsTests({ path, before, after }: Change): boolean {
  return before ? before.id !== after?.id && mayHoldTests(before.path) : isTest(path) && SCRIPT.test(path);
}

/** What a change takes from the base's tests, if anything. `texts` has the files, by id, that are not too large. */
export function describeTestChange({ path, before, after, lines }: Change, texts: Map<string, string>): string[] {
  const [old, now] = [before && texts.get(before.id), after && texts.get(after.id)];
  if (!before) return isTest(path) && SCRIPT.test(path) && now?.match(ONLY) ? [`marked "only": ${path}`] : [];
  if (!mayHoldTests(before.path)) return [];
  const wasTest = isTest(before.path);
  if (!after || !isStillFound(before.path, path))
    return wasTest || testsIn(before.path, old ?? '') ? [`deleted: ${before.path}`] : [];
  if (before.id === after.id) return [];
  if (old === undefined || now === undefined) return wasTest && lines?.removed !== 0 ? [`changed: ${path}`] : [];

  const [oldTests, newTests] = [testsIn(before.path, old), testsIn(before.path, now)];
  if (!keepsEveryLine(oldTests, newTests)) return [`changed: ${path}`];
  const gains = (marker: RegExp): boolean =>
    (newTests.match(marker)?.length ?? 0) > (oldTests.match(marker)?.length ?? 0);
  if (gains(ONLY)) return [`marked "only": ${path}`];
  return gains(SKIP) ? [`marked to be skipped: ${path}`] : [];
}

/** Moving a test to where its runner does not look is deleting it. */
function isStillFound(from: string, to: string): boolean {
  const sameLanguage = extname(from) === extname(to) || (SCRIPT.test(from) && SCRIPT.test(to));
  const [byFolder, ...byName] = CONVENTIONS;
  const held = byName.filter((matches) => matches(from));
  return sameLanguage && (held.length > 0 ? held.some((matches) => matches(to)) : !byFolder?.(from) || isTest(to));
}

/** Unlike git's counts, it does not mind blank lines, or the line end that a last line gains when more is added. */
function keepsEveryLine(before: string, after: string): boolean {
  const linesOf = (text: string): string[] => text.split('\n').map((line) => line.trimEnd());
  const old = linesOf(before).filter(Boolean);
  let kept = 0;
  for (const line of linesOf(after)) if (line === old[kept]) kept++;
  return kept === old.length;
}
