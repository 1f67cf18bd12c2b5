import type { RawPath } from '../paths.js';
import { RAW, rawEntries } from '../paths.js';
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

const STATUS = ['status', '--porcelain=v2', '-z', '--no-renames', '--ignore-submodules=all'];

const TRACKED = /^1 .(?<state>[MTD]) \S+ \d+ (?<was>\d+) (?<mode>\d+) \w+ (?<blob>\w+) (?<path>.*)$/s;

async function readStatus(checkout: Checkout, args: string[]): Promise<FolderStatus> {
  const entries = rawEntries(await checkout.git(args));
  const marked = (mark: string): RawPath[] => entries.flatMap((entry) => (entry[0] === mark ? entry.slice(2) : []));
  const tracked = entries.flatMap((entry) => (TRACKED.exec(entry)?.groups as Tracked | undefined) ?? []);
  const modified = tracked.filter(({ state }) => state !== 'D');
  const same = checkout.notes.attributes ? await sameBytes(checkout, modified) : new Set();
  const added = marked('?');
  return {
    written: [...modified.filter((file) => !same.has(file)).map(({ path }) => path), ...added],
    added,
    deleted: tracked.filter(({ state }) => state === 'D').map(({ path }) => path),
    ignored: marked('!'),
  };
}

type Tracked = Record<'state' | 'was' | 'mode' | 'blob' | 'path', string>;

/** Git calls a file modified, though nobody touched it, if it was committed in a form that its attributes forbid. */
async function sameBytes(checkout: Checkout, modified: Tracked[]): Promise<Set<Tracked>> {
  const files = modified.filter(
    ({ was, mode, path }) => was === mode && mode.startsWith('100') && !/^"|[\r\n]/.test(path),
  );
  if (files.length === 0) return new Set();
  const input = Buffer.from(files.map(({ path }) => `${path}\n`).join(''), RAW);
  const blobs = (await checkout.git(['hash-object', '--no-filters', '--stdin-paths'], { input })).stdout.split('\n');
  return new Set(files.filter(({ blob }, index) => blob === blobs[index]));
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
