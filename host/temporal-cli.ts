import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import which from 'which';
import { userDirs } from './user-dirs.js';

const VERSION = '1.7.0';
const CACHED = join(userDirs.cache, `temporal-${VERSION}`);
const PLATFORM = `platform=${process.platform}&arch=${process.arch === 'x64' ? 'amd64' : process.arch}`;
const OFFICIAL_ARCHIVE = `https://temporal.download/cli/archive/v${VERSION}?${PLATFORM}`;

/** The Temporal CLI, if this machine has it already. */
export function findTemporalCli(): string | undefined {
  const named = process.env.TEMPORAL_CLI_PATH;
  const found = which.sync(named || 'temporal', { nothrow: true });
  if (named && !found) throw new Error(`TEMPORAL_CLI_PATH: ${named} is not an executable file`);
  return found ?? (existsSync(CACHED) ? CACHED : undefined);
}

export async function ensureTemporalCli(say: (message: string) => void): Promise<string> {
  const found = findTemporalCli();
  if (found) return found;
  const viaConda = which.sync('micromamba', { nothrow: true }) !== null;
  say(
    `Fetching the Temporal CLI ${VERSION} from ${viaConda ? 'conda-forge' : 'temporal.download'}, once, into ${userDirs.cache}`,
  );
  mkdirSync(dirname(CACHED), { recursive: true });
  const scratch = mkdtempSync(`${CACHED}.part-`);
  try {
    // The rename is the only step that others can see, so two fetches at once do no harm.
    renameSync(await (viaConda ? fetchFromConda(scratch) : fetchArchive(OFFICIAL_ARCHIVE, scratch)), CACHED);
    return CACHED;
  } catch (error) {
    const cause = (error as Error).cause ?? error;
    throw new Error(
      `Could not fetch the Temporal CLI (${String(cause).trim()}). Install it yourself, and put it on PATH or in TEMPORAL_CLI_PATH.`,
    );
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function fetchFromConda(scratch: string): Promise<string> {
  const prefix = join(scratch, 'env');
  const args = [
    'create',
    '--yes',
    '--quiet',
    '--always-copy',
    '--prefix',
    prefix,
    '--override-channels',
    '--channel',
    'conda-forge',
  ];
  await promisify(execFile)('micromamba', [...args, `temporalio-cli=${VERSION}`]);
  return join(prefix, 'bin', 'temporal');
}

export async function fetchArchive(url: string, scratch: string): Promise<string> {
  const [response, { extract }] = await Promise.all([fetch(url), import('tar')]);
  if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
  await pipeline(Readable.fromWeb(response.body), extract({ cwd: scratch, strict: true }, ['temporal']));
  return join(scratch, 'temporal');
}
