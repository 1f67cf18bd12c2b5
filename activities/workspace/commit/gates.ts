import { lstat, readFile, readlink } from 'node:fs/promises';
import bytes from 'bytes';
import pLimit from 'p-limit';
import { LIMITS } from '../../../contract/index.js';
import { unlessMissing } from '../../../host/files.js';
import { overlappingPieces } from '../../../host/secrets/secrets.js';
import type { Job } from '../../../project/settings.js';
import { oneLine } from '../../../text/index.js';
import { LFS_SETTINGS } from '../branch/lfs.js';
import type { Checkout } from '../checkout/checkout.js';
import type { FolderStatus } from '../checkout/status.js';
import type { RawPath } from '../paths.js';
import { fileAt, readable } from '../paths.js';
import type { Filters } from './filters.js';
import { filteredContent, filtersOf } from './filters.js';
import { findFlood } from './flood.js';

// What is never published. A file that a gate stops is left out of the commit, and so out of git altogether.

export interface Stopped {
  /** A file, or a folder that ends in a slash. */
  path: RawPath;
  why: string;
}

export interface Screened {
  passed: RawPath[];
  stopped: Stopped[];
  /** The git filters that the passed files go through. */
  filters: string[];
}

interface Screening {
  job: Job;
  checkout: Checkout;
  /** The commit that the worker began from. */
  from: string;
  /** Is shown what each file holds, or each link points at. */
  onContent(content: Buffer): void;
}

export async function screen(screening: Screening, { written, added, deleted }: FolderStatus): Promise<Screened> {
  // Files that were only moved are no flood.
  const flood = added.length - deleted.length > LIMITS.newFiles ? findFlood(added) : [];
  const flooding = new Set(flood.flatMap(({ files }) => files));
  const rest = written.filter((path) => !flooding.has(path));
  const filters = await filtersOf(screening.checkout, rest, deleted);
  const limit = pLimit(8);
  const reasons = await Promise.all(rest.map((path) => limit(() => objectionTo(screening, path, filters))));
  const passed = rest.filter((_, index) => !reasons[index]);
  return {
    passed,
    stopped: [
      ...flood.map(({ folder, files }) => ({
        path: `${folder}/`,
        why: `it has ${files.length} new files, and a commit takes ${LIMITS.newFiles}. If they are generated, have git ignore them`,
      })),
      ...rest.flatMap((path, index) => (reasons[index] ? { path, why: reasons[index] } : [])),
    ],
    filters: [...new Set(passed.flatMap((path) => filters.of.get(path) ?? []))],
  };
}

async function objectionTo(screening: Screening, path: RawPath, filters: Filters): Promise<string | undefined> {
  const { job, checkout } = screening;
  const file = fileAt(checkout.dir, path);
  const stats = await unlessMissing(lstat(file));
  if (stats && path.toLowerCase() === LFS_SETTINGS)
    return 'it tells Git LFS which server to call, which only a person may change';
  if (stats?.isSymbolicLink()) screening.onContent(await readlink(file, 'buffer'));
  if (!stats?.isFile()) return undefined;

  const [filter, lost] = [filters.of.get(path), filters.lost.get(path)];
  if (filter && !filters.known.has(filter))
    return `it needs the git filter "${oneLine(filter)}", which this machine lacks, and would be committed without it`;
  if (lost) return `it had the git filter "${oneLine(lost)}", which may encrypt it, and would be committed without it`;

  const { maxFileBytes } = job.settings;
  if (stats.size > maxFileBytes) {
    // Of a file in Git LFS, the commit holds only a pointer.
    if (filter === 'lfs') return objectionToPieces(screening, path);
    if (await isCommittedAlready(screening, path)) return undefined;
    return `it is ${bytes(stats.size)}, and maxFileSize is ${bytes(maxFileBytes)}`;
  }
  if (!filter || filter === 'lfs') return objectionToContent(screening, path, await readFile(file));
  const content = await filteredContent(checkout, path, filter);
  if (!content) return `the git filter "${oneLine(filter)}" does not read its standard input, as git requires`;
  return objectionToContent(screening, path, content);
}

async function objectionToPieces(screening: Screening, path: RawPath): Promise<string | undefined> {
  for await (const piece of overlappingPieces(fileAt(screening.checkout.dir, path))) {
    screening.job.signal.throwIfAborted();
    const objection = await objectionToContent(screening, path, piece);
    if (objection) return objection;
  }
  return undefined;
}

async function objectionToContent(screening: Screening, path: RawPath, content: Buffer): Promise<string | undefined> {
  const secret = await newSecretIn(screening, path, content);
  screening.onContent(content);
  return secret && `it holds a secret (${secret})`;
}

async function isCommittedAlready({ checkout, from }: Screening, path: RawPath): Promise<boolean> {
  const blob = (await checkout.git(['hash-object', '--', readable(path)])).stdout.trim();
  return (await checkout.git(['ls-tree', '-r', from])).bytes.includes(` ${blob}\t`);
}

/** A value that the repository holds already, such as a sample password, is no secret. */
async function newSecretIn(
  { job, checkout, from }: Screening,
  raw: RawPath,
  content: Buffer,
): Promise<string | undefined> {
  const path = readable(raw);
  if ((await job.secrets.findIn({ path, content })).length === 0) return undefined;
  const before = (await checkout.git(['cat-file', 'blob', `${from}:${path}`], { allow: [128] })).bytes;
  for (const { kind, value } of await job.secrets.findIn({ path, content, before })) {
    const [line] = value.split(/\r?\n/).sort((a, b) => b.length - a.length);
    const search = ['grep', '--quiet', '--text', '--fixed-strings', '-f', '-', from];
    if ((await checkout.git(search, { input: `${line}\n`, allow: [1] })).code !== 0) return kind;
  }
  return undefined;
}
