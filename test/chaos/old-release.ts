import { execFile, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { userDirs } from '../../dist/host/user-dirs.js';

const COMMIT = '16cdb39';
const PROJECT = fileURLToPath(new URL('../..', import.meta.url));

/** A shallow clone, or a copy with no history, has no 0.1 to build. */
export const HAS_OLD_RELEASE =
  spawnSync('git', ['cat-file', '-e', `${COMMIT}^{commit}`], { cwd: PROJECT }).status === 0;

/** The `dist` of 0.1, with the dependencies that it was released with. It is built once, into the user's cache. */
export async function buildOldRelease() {
  const home = join(userDirs.cache, `release-${COMMIT}`);
  if (!existsSync(home)) {
    mkdirSync(userDirs.cache, { recursive: true });
    const cwd = mkdtempSync(`${home}-`);
    const script = 'git -C "$0" archive "$1" | tar -x && npm ci --prefer-offline --no-audit --no-fund';
    try {
      await promisify(execFile)('sh', ['-c', script, PROJECT, COMMIT], { cwd });
      renameSync(cwd, home);
    } finally {
      rmSync(cwd, { recursive: true, force: true });
    }
  }
  return join(home, 'dist');
}
