import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { isSecretsFile, isSettingsFile } from '../host/secrets/settings-file.js';
import { decodeLeniently } from '../host/text-file.js';

/** Other people's code, whose settings files are samples and fixtures. */
const DEPENDENCIES =
  /^(node_modules|bower_components|vendor|site-packages|\.?venv|__pycache__|Pods|\.(git|yarn|pnpm-store|tox))$/;
const MAX_FILES = 500;
const MAX_WATCHED_FOLDERS = 200;
const MAX_FILE_BYTES = 256 * 1024;

export interface CopiedSettings {
  /** Paths from the root, as `copy` gives them. */
  files: string[];
  /** What changes when one of them does, or when another is put beside them. */
  watched: string[];
}

/** The files that `copy` names, and the settings files in the folders that it names. */
export async function findCopiedSettings(root: string, copy: string[], { deep = true } = {}): Promise<CopiedSettings> {
  const [named, folders, inside]: [string[], string[], string[]] = [[], [], []];
  for (const path of copy.filter((path) => !DEPENDENCIES.test(basename(path)))) {
    const stats = await stat(join(root, path)).catch(() => undefined);
    (stats?.isDirectory() ? folders : named).push(path);
  }
  // The list grows as it is walked, so the shallowest come first.
  for (const folder of folders) {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true }).catch(() => [])) {
      if (!entry.isDirectory() && isSettingsFile(entry.name)) inside.push(join(folder, entry.name));
      if (deep && entry.isDirectory() && !DEPENDENCIES.test(entry.name)) folders.push(join(folder, entry.name));
    }
  }
  const likeliest = inside.filter((path) => isSecretsFile(basename(path)));
  const files = [...named, ...[...new Set([...likeliest, ...inside])].slice(0, MAX_FILES)];
  return { files, watched: [...files, ...folders.slice(0, MAX_WATCHED_FOLDERS)] };
}

/** Empty if it is missing, too large or no text. */
export async function readCopiedSettings(path: string): Promise<string> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile() || stats.size > MAX_FILE_BYTES) return '';
  const bytes = await readFile(path).catch(() => Buffer.alloc(0));
  const text = decodeLeniently(bytes);
  return text.includes('\0') ? '' : text;
}

export async function versionOf(root: string, paths: string[]): Promise<string> {
  const all = await Promise.all(
    paths.map((path) => stat(resolve(root, path), { bigint: true }).catch(() => undefined)),
  );
  return all.map((stats) => `${stats?.ino} ${stats?.size} ${stats?.ctimeNs}`).join();
}
