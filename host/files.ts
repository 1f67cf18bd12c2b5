import { chmod, lstat, mkdir, mkdtemp, readdir, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

/** What `reading` gives, or nothing if the path is not there. */
export async function unlessMissing<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

/** Removes whatever is at `path`, and follows no link. Tools such as Go leave read-only folders. */
export async function removeFolder(path: string | Buffer): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true });
  try {
    await remove();
  } catch (error) {
    if (!hasCode(error, 'EACCES', 'EPERM', 'ENOTEMPTY')) throw error;
    if ((await unlessMissing(lstat(path)))?.isDirectory()) await makeWritable(Buffer.from(path));
    await remove();
  }
}

/** The removal that failed may still be at work in other folders, so any of them can vanish. */
async function makeWritable(dir: Buffer): Promise<void> {
  await unlessMissing(chmod(dir, 0o700));
  // Names are kept as their bytes, since they need not be UTF-8.
  const entries = (await unlessMissing(readdir(dir, { withFileTypes: true, encoding: 'latin1' }))) ?? [];
  const folders = entries.filter((entry) => entry.isDirectory());
  await Promise.all(folders.map(({ name }) => makeWritable(Buffer.concat([dir, Buffer.from(`/${name}`, 'latin1')]))));
}

/** Replaces a file all at once. A link stays a link, and without `mode` the permissions stay too. */
export async function writeAtomically(file: string, data: string | Buffer, mode?: number): Promise<void> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  await mkdir(dirname(file), { recursive: true });
  await writeFileAtomic(file, data, { mode });
}

/** A new folder that only this user can enter, for as long as `use` runs. */
export async function withTemporaryFolder<T>(use: (dir: string) => Promise<T>, parent = tmpdir()): Promise<T> {
  const dir = await realpath(await mkdtemp(join(parent, 'lastword-')));
  try {
    return await use(dir);
  } finally {
    await removeFolder(dir);
  }
}
