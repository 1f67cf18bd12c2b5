// Fetches a program that lastword needs and the machine lacks, once, into the user's cache.
import { createHash } from 'node:crypto';
import { mkdir, mkdtemp, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import which from 'which';
import { removeFolder } from './files.js';
import { fetchOutward } from './http.js';
import { outputOf } from './process/capture.js';

const TIMEOUT_MS = 15 * 60 * 1000;

export const hasConda = (): boolean => which.sync('micromamba', { nothrow: true }) !== null;

/** `get` fills a scratch folder, and returns what in it is to become `target`. */
export async function fetchInto(target: string, get: (scratch: string) => Promise<string>): Promise<void> {
  await mkdir(dirname(target), { recursive: true });
  const scratch = await mkdtemp(`${target}.part-`);
  try {
    // The rename is the only step that others can see, so two fetches at once do no harm.
    await rename(await get(scratch), target);
  } finally {
    await removeFolder(scratch);
  }
}

/** Returns the prefix that it is installed in. micromamba verifies each package's checksum. */
export async function fromCondaForge(spec: string, scratch: string): Promise<string> {
  const prefix = join(scratch, 'env');
  const create = ['micromamba', 'create', '--yes', '--quiet', '--always-copy', '--prefix', prefix];
  await outputOf([...create, '--override-channels', '--channel', 'conda-forge', spec], {
    cwd: scratch,
    timeoutMs: TIMEOUT_MS,
  });
  return prefix;
}

export interface ReleaseArchive {
  url: string;
  sha256: string;
  /** The one file to take out. */
  file: string;
}

export async function fromArchive({ url, sha256, file }: ReleaseArchive, scratch: string): Promise<string> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const [response, { extract }] = await Promise.all([fetchOutward(url, { signal }), import('tar')]);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const bytes = new Uint8Array(await response.arrayBuffer());
  const found = createHash('sha256').update(bytes).digest('hex');
  if (found !== sha256) throw new Error(`its SHA-256 is ${found}, and should be ${sha256}`);
  await extract({ input: bytes, cwd: scratch, strict: true }, [file]);
  return join(scratch, file);
}
