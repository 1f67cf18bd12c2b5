import { lstat, readFile } from 'node:fs/promises';
import bytes from 'bytes';
import pLimit from 'p-limit';
import { LIMITS } from '../../../contract/index.js';
import { unlessMissing } from '../../../host/files.js';
import type { Job } from '../../../project/settings.js';
import { oneLine } from '../../../text/index.js';
import type { Checkout } from '../checkout/checkout.js';
import type { FolderStatus } from '../checkout/status.js';
import type { RawPath } from '../paths.js';
import { fileAt, foldersOf, RAW, rawInput, readable } from '../paths.js';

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
}

export async function screen(screening: Screening, { written, added }: FolderStatus): Promise<Screened> {
  const flood = findFlood(added);
  const flooding = new Set(flood.flatMap(({ files }) => files));
  const rest = written.filter((path) => !flooding.has(path));
  const { filterOf, known } = await filtersOf(screening.checkout, rest);
  const limit = pLimit(8);
  const reasons = await Promise.all(
    rest.map((path) => limit(() => objectionTo(screening, path, filterOf.get(path), known))),
  );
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
    filters: [...new Set(passed.flatMap((path) => filterOf.get(path) ?? []))],
  };
}

/** The folders that make too many new files, each as deep as holds most of them, so that other work is spared. */
function findFlood(added: RawPath[]): { folder: RawPath; files: RawPath[] }[] {
  if (added.length <= LIMITS.newFiles) return [];
  let [folder, files] = ['.', added];
  for (let depth = 0; ; depth++) {
    const byFolder = new Map<RawPath, RawPath[]>();
    for (const path of files) {
      const inner = foldersOf(path)[depth];
      if (inner) (byFolder.get(inner) ?? byFolder.set(inner, []).get(inner))?.push(path);
    }
    const [largest] = [...byFolder].sort(([, a], [, b]) => b.length - a.length);
    // At the root, any folder is a better answer than all of it.
    if (!largest || largest[1].length < files.length * (depth === 0 ? 0.01 : 0.9)) break;
    [folder, files] = largest;
  }
  const taken = new Set(files);
  return [{ folder, files }, ...findFlood(added.filter((path) => !taken.has(path)))];
}

async function filtersOf(
  checkout: Checkout,
  paths: RawPath[],
): Promise<{ filterOf: Map<RawPath, string>; known: Set<string> }> {
  const filterOf = new Map<RawPath, string>();
  if (checkout.notes.attributes || paths.some((path) => path.endsWith('.gitattributes'))) {
    const answer = await checkout.git(['check-attr', '-z', '--stdin', 'filter'], { input: rawInput(paths) });
    const fields = answer.bytes.toString(RAW).split('\0');
    for (const [index, path] of paths.entries()) {
      const filter = fields[3 * index + 2];
      if (filter && !['unspecified', 'unset', 'set'].includes(filter)) filterOf.set(path, filter);
    }
  }
  if (filterOf.size === 0) return { filterOf, known: new Set() };
  const { stdout } = await checkout.git(['config', '--get-regexp', '^filter\\.', '.'], { allow: [1] });
  return { filterOf, known: new Set(stdout.match(/(?<=^filter\.)\S+(?=\.(clean|process) )/gm)) };
}

async function objectionTo(
  screening: Screening,
  path: RawPath,
  filter: string | undefined,
  known: Set<string>,
): Promise<string | undefined> {
  const { job, checkout } = screening;
  const file = fileAt(checkout.dir, path);
  const stats = await unlessMissing(lstat(file));
  if (!stats?.isFile()) return undefined;
  if (filter && !known.has(filter))
    return `it needs the git filter "${oneLine(filter)}", which this machine lacks, and would be committed without it`;

  const { maxFileBytes } = job.settings;
  // Of a file in Git LFS, the commit holds only a pointer.
  if (stats.size > maxFileBytes)
    return filter === 'lfs' ? undefined : `it is ${bytes(stats.size)}, and maxFileSize is ${bytes(maxFileBytes)}`;
  const content = filter && filter !== 'lfs' ? await filtered(checkout, path) : await readFile(file);
  const secret = await newSecretIn(screening, path, content);
  return secret && `it holds a secret (${secret})`;
}

/** What would be committed, which a filter may have encrypted. */
async function filtered(checkout: Checkout, path: RawPath): Promise<Buffer> {
  const { stdout } = await checkout.git(['hash-object', '-w', '--', readable(path)]);
  return (await checkout.git(['cat-file', 'blob', stdout.trim()])).bytes;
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
