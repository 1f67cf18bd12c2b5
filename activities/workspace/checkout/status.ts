import type { RawPath } from '../paths.js';
import { rawEntries } from '../paths.js';
import type { Checkout } from './checkout.js';

export interface FolderStatus {
  /** New and modified files. */
  written: RawPath[];
  deleted: RawPath[];
  /** The part of `written` that is new. */
  added: RawPath[];
  /** New paths that git ignores. A folder that is ignored whole ends in a slash. */
  ignored: RawPath[];
}

const STATUS = ['status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=all'];

async function readStatus(checkout: Checkout, args: string[]): Promise<FolderStatus> {
  const entries = rawEntries(await checkout.git(args));
  const having = (marks: string): RawPath[] =>
    entries.filter((entry) => marks.includes(entry.charAt(1))).map((entry) => entry.slice(3));
  const [modified, added] = [having('MT'), having('?')];
  const untouched = await Promise.all(modified.map((path) => checkout.isUntouched(path)));
  const written = [...modified.filter((_, index) => !untouched[index]), ...added];
  return { written, added, deleted: having('D'), ignored: having('!') };
}

export async function changedTrackedFiles(checkout: Checkout): Promise<RawPath[]> {
  await checkout.ensureFolder();
  const { written, deleted } = await readStatus(checkout, [...STATUS, '--untracked-files=no']);
  return [...written, ...deleted];
}

/** How a checkout differs from the commit that it was opened at, in one walk of its files. */
export function statusOf(checkout: Checkout, excludesFile: string): Promise<FolderStatus> {
  const all = ['--untracked-files=all', '--ignored=matching'];
  return readStatus(checkout, ['-c', `core.excludesFile=${excludesFile}`, ...STATUS, ...all]);
}
