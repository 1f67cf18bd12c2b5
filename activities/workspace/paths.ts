import type { GitResult } from '../../host/git/git.js';
import { entriesOf } from '../../host/git/git.js';

/**
 * A file's name need not be UTF-8. So paths that come from git or from a folder are kept as their
 * bytes, one to a character, and go back to either unchanged.
 */
export type RawPath = string;

export const RAW = 'latin1';

/** As the configuration would spell it, and people would read it. */
export function readable(path: RawPath): string {
  return Buffer.from(path, RAW).toString();
}

export function toRaw(path: string): RawPath {
  return Buffer.from(path).toString(RAW);
}

export function fileAt(dir: string, path: RawPath): Buffer {
  return Buffer.concat([Buffer.from(`${dir}/`), Buffer.from(path, RAW)]);
}

/** The entries of output that git was asked for with `-z`. */
export function rawEntries({ bytes }: GitResult): string[] {
  return entriesOf(bytes.toString(RAW));
}

export function rawInput(paths: readonly RawPath[]): Buffer {
  return Buffer.from(paths.map((path) => `${path}\0`).join(''), RAW);
}

/** The folders that a path is in, outermost first. */
export function foldersOf(path: string): string[] {
  const names = path.split('/').slice(0, -1);
  return names.map((_, index) => names.slice(0, index + 1).join('/'));
}

/** Some files and folders, each with all that is in it. */
export class PathSet {
  private readonly tops: Set<string>;
  private readonly around: Set<string>;

  constructor(paths: readonly string[]) {
    this.tops = new Set(paths.map((path) => path.replace(/\/$/, '')));
    this.around = new Set([...this.tops].flatMap(foldersOf));
  }

  covers(path: RawPath): boolean {
    const name = readable(path);
    return [...foldersOf(name), name].some((top) => this.tops.has(top));
  }

  hasSomeIn(folder: RawPath): boolean {
    return this.around.has(readable(folder));
  }
}

/** A line for an ignore file that matches just this path. */
export function ignoreLine(path: string): string {
  return `/${path
    .replace(/\/$/, '')
    .replace(/[\\*?[ ]/g, '\\$&')
    .replaceAll('\n', '?')}`;
}
