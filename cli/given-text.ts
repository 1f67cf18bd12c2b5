import { existsSync } from 'node:fs';
import { readTextFile } from '../host/text-file.js';

export function readGivenFile(flag: string, path: string): string {
  if (!existsSync(path)) throw new Error(`${flag}: ${path} does not exist`);
  return readTextFile(path);
}

/** `--spec` is a file, or the text itself. A file's name with a slip in it is not taken for a spec. */
export function specOf(given: string | undefined): string | undefined {
  return given !== undefined && (existsSync(given) || /^\S+\.(md|txt)$/i.test(given))
    ? readGivenFile('--spec', given)
    : given;
}
