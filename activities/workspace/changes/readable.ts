import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Store } from '../../../host/git/store.js';
import { readBlobs } from './blobs.js';
import { type Change, DIFF_TREE, isSubmodule, type Version, versionsOf } from './list.js';
import { decodeLoosely, isMostlyText, utf16Of } from './text.js';

const MAX_TEXT_BYTES = 64 * 1024 * 1024;
const SCRIPT = /\.([cm]?[jt]sx?|(ba|z)?sh|py|rb|pl|php|lua)$/i;

export const LFS_POINTER = 'version https://git-lfs.github.com/spec/v1';
export const BINARY_MARK = '[binary file, blob ';

/** Writes the patch that git prints for these arguments to `file`, where its size does no harm. */
export async function writePatch(store: Store, args: string[], file: string, env = {}): Promise<void> {
  await store.run([...DIFF_TREE, '-p', `--output=${file}`, ...args], { env: { GIT_DIFF_OPTS: '', ...env } });
}

/**
 * Writes a patch for reading, in which a file's content alone decides whether it is text. Git can only be told that
 * all files are text, so it compares two trees of stand-ins. They are kept in `dir`, apart from the repository.
 */
export async function writeReadablePatch(store: Store, changes: Change[], dir: string, file: string): Promise<void> {
  const env = {
    GIT_OBJECT_DIRECTORY: join(dir, 'objects'),
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(store.commonDir, 'objects')),
  };
  await mkdir(env.GIT_OBJECT_DIRECTORY);
  const replaced = await writeStandIns(store, versionsOf(changes), dir);
  const input = replaced.map((id) => `${JSON.stringify(join(dir, id))}\n`).join('');
  const stored = (await store.git(['hash-object', '-w', '--no-filters', '--stdin-paths'], { env, input })).split('\n');
  const standIns = new Map(replaced.map((id, index) => [id, stored[index]]));

  const treeOf = async (side: 'before' | 'after'): Promise<string> => {
    const entries = changes
      .flatMap((change) => change[side] ?? [])
      .flatMap(({ mode, id, rawPath }) => [Buffer.from(`${mode} ${standIns.get(id) ?? id}\t`), rawPath, Buffer.of(0)]);
    const options = { env: { ...env, GIT_INDEX_FILE: join(dir, side) } };
    // Git passes over a name that these protect against, and nothing is checked out here.
    const anyName = ['-c', 'core.protectNTFS=false', '-c', 'core.protectHFS=false'];
    await store.run([...anyName, 'update-index', '-z', '--index-info'], { ...options, input: Buffer.concat(entries) });
    return await store.git([...anyName, 'write-tree', '--missing-ok'], options);
  };
  await writePatch(store, ['--text', ...(await Promise.all([treeOf('before'), treeOf('after')]))], file, env);
}

/** Writes a file, named by its id, for each blob that cannot be read as it is. Returns those ids. */
async function writeStandIns(store: Store, versions: Version[], dir: string): Promise<string[]> {
  const replaced = new Set(versions.filter((version) => !isSubmodule(version)).map(({ id }) => id));
  const unread = new Set(replaced);
  const scripts = new Set(versions.filter(({ path }) => SCRIPT.test(path)).map(({ id }) => id));
  const binary = (id: string, size: string): string => `${BINARY_MARK}${id}, ${size}]\n`;
  for await (const [id, blob] of readBlobs(store, [...unread], MAX_TEXT_BYTES)) {
    unread.delete(id);
    const stored = await inLfs(store, blob);
    const content = stored ?? blob;
    const text = asText(content, scripts.has(id));
    if (text === blob) replaced.delete(id);
    else if (text === undefined) await writeFile(join(dir, id), binary(id, `${content.length} bytes`));
    // Named, or a pointer in the place of the file itself would show as no change.
    else await writeFile(join(dir, id), stored ? ['[Git LFS] ', text] : text);
  }
  for (const id of unread) await writeFile(join(dir, id), binary(id, 'over 64 MB'));
  return [...replaced];
}

/** An MPEG transport stream is named `.ts` too. Each of its packets starts with a G. */
const isVideo = (content: Buffer): boolean => [0, 1, 2, 3].every((packet) => content[188 * packet] === 0x47);

function asText(content: Buffer, isScript: boolean): Buffer | string | undefined {
  // An interpreter runs such lines, whatever a comment around them holds.
  if (isScript && !isVideo(content) && /[ -~]{12}/.test(content.toString('latin1'))) return content;
  const encoding = utf16Of(content);
  // Named, or a change of the encoding alone would not show.
  if (encoding) return `[${encoding}] ${decodeLoosely(content)}`;
  return isMostlyText(content) ? content : undefined;
}

/** The file that a Git LFS pointer stands for, if this repository has it. */
async function inLfs(store: Store, blob: Buffer): Promise<Buffer | undefined> {
  const pointer = blob.length < 1024 ? blob.toString() : '';
  // With anything more in it, it could be a script that only looks like one.
  const id = pointer.startsWith(`${LFS_POINTER}\n`) && /^.*\noid sha256:(\w{64})\nsize \d+\n$/.exec(pointer)?.[1];
  if (!id) return undefined;
  const path = join(store.commonDir, 'lfs/objects', id.slice(0, 2), id.slice(2, 4), id);
  const stats = await stat(path).catch(() => undefined);
  return stats && stats.size <= MAX_TEXT_BYTES ? await readFile(path) : undefined;
}
