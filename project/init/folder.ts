import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { entriesOf, runGit } from '../../host/git/git.js';
import { decodeLeniently } from '../../host/text-file.js';
import { inFile } from '../config/read.js';

const MAX_DEPTH = 3;
/** Their manifests describe other people's code, or samples. */
const NO_PROJECT =
  /(^|\/)(\.[^/]*|node_modules|vendor|third[_-]party|venv|docs?|examples?|samples?|templates?|tests?|e2e|(__)?fixtures(__)?|testdata|fuzz|bench\w*)(\/|$)/i;

/** A folder of the repository, with the files that a clone of it would have. */
export class Folder {
  constructor(
    private readonly root: string,
    /** From the root, which is `.`. */
    readonly path: string,
    /** All below it, as paths from it. */
    readonly files: string[],
  ) {}

  has(...names: string[]): boolean {
    return names.some((name) => this.files.includes(name));
  }

  matching(pattern: RegExp): string[] {
    return this.files.filter((file) => pattern.test(file));
  }

  /** Empty for a file that is not there. */
  text(name: string): string {
    const path = join(this.root, this.path, name);
    return this.has(name) && existsSync(path) ? decodeLeniently(readFileSync(path)) : '';
  }

  parsed<T>(name: string, parse: (text: string) => unknown): Partial<T> {
    const text = this.text(name);
    return (text.trim() && inFile(posix.join(this.path, name), () => parse(text))) || {};
  }

  sub(path: string): Folder {
    const files = this.files.filter((file) => file.startsWith(`${path}/`)).map((file) => file.slice(path.length + 1));
    return new Folder(this.root, posix.join(this.path, path), files);
  }

  /** This folder and those below it that have such a file, shallowest first. */
  projectsWith(manifest: RegExp): Folder[] {
    const dirs = this.files.filter((file) => manifest.test(posix.basename(file))).map((file) => posix.dirname(file));
    const depthOf = (dir: string): number => (dir === '.' ? 0 : dir.split('/').length);
    return [...new Set(dirs)]
      .filter((dir) => dir === '.' || (depthOf(dir) <= MAX_DEPTH && !NO_PROJECT.test(dir)))
      .sort((a, b) => depthOf(a) - depthOf(b))
      .map((dir) => (dir === '.' ? this : this.sub(dir)));
  }

  contains(other: Folder): boolean {
    return this.path === '.' || other.path.startsWith(`${this.path}/`);
  }
}

/** Files that are not yet committed count too, since `init` is often run on a project just made. */
export async function readRepository(root: string): Promise<Folder> {
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  return new Folder(root, '.', entriesOf((await runGit(args, { cwd: root })).stdout));
}
