import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder that is removed when the test ends. */
export function scratch() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'lastword-test-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

/** The `sandbox` setting under which agents and checks can leave marks in scratch folders. */
export const SHARED_SCRATCH = { write: [tmpdir()] };

export function writeFiles(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
}

/** Git in `dir`, as a person. */
export function repositoryAt(dir) {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Person', '-c', 'user.email=person@example.com', ...args], {
      cwd: dir,
      encoding: 'utf8',
      stdio: 'pipe',
      maxBuffer: 2 ** 28,
    }).trim();
  /** Commits just these files, and returns the commit. */
  const commit = (files) => {
    writeFiles(dir, files);
    git('add', '--', ...Object.keys(files));
    git('commit', '--quiet', '--message', 'By a person');
    return git('rev-parse', 'HEAD');
  };
  /** The same on another branch, leaving `main` checked out. */
  const commitOn = (branch, files) => {
    git('switch', '--quiet', branch);
    const made = commit(files);
    git('switch', '--quiet', 'main');
    return made;
  };
  return { dir, git, commit, commitOn };
}

export function makeRepository(files = { 'README.md': 'A shop.\n' }, dir = join(scratch(), 'shop')) {
  mkdirSync(dir, { recursive: true });
  const repo = repositoryAt(dir);
  repo.git('init', '--quiet', '--initial-branch=main');
  if (Object.keys(files).length > 0) repo.commit(files);
  return repo;
}
