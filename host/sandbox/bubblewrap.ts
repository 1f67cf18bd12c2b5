import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import which from 'which';
import { messageOf } from '../../text/words.js';
import { fetchInto, fromCondaForge, hasConda } from '../fetch-program.js';
import { userDirs } from '../user-dirs.js';

/** The whole package, since the program finds its libraries beside it. */
const PREFIX = join(userDirs.cache, 'bubblewrap');
const CACHED = join(PREFIX, 'bin', 'bwrap');

/** bubblewrap, if this machine has it already. The system's own comes first: AppArmor may allow no other. */
export function findBubblewrap(): string | undefined {
  const found = which.sync('bwrap', { nothrow: true });
  if (found) return resolve(found);
  return existsSync(CACHED) ? CACHED : undefined;
}

export async function ensureBubblewrap(say: (message: string) => void): Promise<string> {
  const found = findBubblewrap();
  if (found) return found;
  if (!hasConda()) throw new Error('bubblewrap is not installed');
  say(`Fetching bubblewrap from conda-forge, once, into ${userDirs.cache}`);
  await fetchInto(PREFIX, (scratch) => fromCondaForge('bubblewrap', scratch)).catch((error: unknown) => {
    // Another process may have fetched it first.
    if (!existsSync(CACHED))
      throw new Error(`bubblewrap is not installed, and could not be fetched: ${messageOf(error)}`);
  });
  return CACHED;
}
