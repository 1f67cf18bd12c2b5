import { randomUUID } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { allFinished } from '../../../host/abort.js';
import type { Checkout } from '../checkout/checkout.js';
import { mayMisread } from '../checkout/user-filters.js';
import type { RawPath } from '../paths.js';
import { RAW, rawInput, readable } from '../paths.js';

/** The git filters of a worker's files. */
export interface Filters {
  of: Map<RawPath, string>;
  /** Those that this machine has. */
  known: Set<string>;
  /** The files that had a filter other than LFS, here or before they were moved, and now have none. */
  lost: Map<RawPath, string>;
}

export async function filtersOf(checkout: Checkout, written: RawPath[], deleted: RawPath[]): Promise<Filters> {
  const none = { of: new Map(), known: new Set<string>(), lost: new Map() };
  if (!checkout.notes.attributes && !written.some((path) => path.endsWith('.gitattributes'))) return none;
  const [of, before] = await allFinished([
    namedFilters(checkout, written),
    namedFilters(checkout, [...written, ...deleted], '--cached'),
  ]);
  if (of.size + before.size === 0) return none;

  const { stdout } = await checkout.git(['config', '--get-regexp', '^filter\\.', '.'], { allow: [1] });
  const known = new Set(stdout.match(/(?<=^filter\.)\S+(?=\.(clean|process) )/gm));
  const moved = new Map(deleted.filter((path) => before.has(path)).map((path) => [basename(path), before.get(path)]));
  const lost = new Map<RawPath, string>();
  for (const path of written) {
    const filter = before.get(path) ?? moved.get(basename(path));
    if (filter && filter !== 'lfs' && known.has(filter) && !of.has(path)) lost.set(path, filter);
  }
  return { of, known, lost };
}

async function namedFilters(checkout: Checkout, paths: RawPath[], ...flags: string[]): Promise<Map<RawPath, string>> {
  const answer = await checkout.git(['check-attr', ...flags, '-z', '--stdin', 'filter'], { input: rawInput(paths) });
  const fields = answer.bytes.toString(RAW).split('\0');
  const named = paths.map((path, index): [RawPath, string] => [path, fields[3 * index + 2] ?? 'unset']);
  return new Map(named.filter(([, filter]) => !['unspecified', 'unset', 'set'].includes(filter)));
}

/**
 * What would be committed, which a filter may have encrypted. It is kept out of the repository's objects. Nothing, if
 * the filter makes the same of other input: it has then looked for the file in the user's working tree, where it runs.
 */
export async function filteredContent(checkout: Checkout, path: RawPath, filter: string): Promise<Buffer | undefined> {
  const { dir, index, home } = checkout;
  const objects = join(home, 'unscreened');
  await mkdir(objects, { recursive: true });
  const apart = checkout.at(dir, index, { GIT_OBJECT_DIRECTORY: objects });
  const hash = [...requireFilter(filter), 'hash-object'];
  const { stdout } = await apart.git([...hash, '-w', '--', readable(path)]);
  const mayOpenIt = (await checkout.userFilters()).some(
    (each) => each.key === `filter.${filter}.clean` && mayMisread(each),
  );
  const ofOther =
    mayOpenIt &&
    (await apart.git([...hash, `--path=${readable(path)}`, '--stdin'], { input: randomUUID(), allow: [128] }));
  if (ofOther && ofOther.stdout === stdout) return undefined;
  return (await apart.git(['cat-file', 'blob', stdout.trim()])).bytes;
}

/** Git would take a file as it is if its filter failed. */
export function requireFilter(name: string): string[] {
  return ['-c', `filter.${name}.required=true`];
}
