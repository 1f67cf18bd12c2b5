import type { Store } from '../../../host/git/store.js';

/** Plumbing, with each option spelled out that a setting or an attribute could otherwise change. */
export const DIFF_TREE = [
  ...['-c', 'diff.suppressBlankEmpty=false', 'diff-tree', '-r', '-M', '-l1000', '--diff-algorithm=myers'],
  ...['--no-ext-diff', '--no-textconv', '--ignore-submodules=none'],
];

export interface Version {
  path: string;
  /** The name as git has it, which need not be UTF-8. */
  rawPath: Buffer;
  mode: string;
  id: string;
}

export interface Change {
  /** Its name now, or else the one that it had. */
  path: string;
  before?: Version;
  after?: Version;
  /** Missing where git takes the file for binary, which one NUL or one attribute can bring about. */
  lines?: { added: number; removed: number };
}

export const isSubmodule = (version: Version): boolean => version.mode === '160000';

export function versionsOf(changes: Change[]): Version[] {
  return changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
}

export async function listChanges(store: Store, from: string, to: string): Promise<Change[]> {
  const { bytes } = await store.run([...DIFF_TREE, '-z', '--raw', '--numstat', from, to]);
  const fields = bytes.toString('latin1').split('\0');
  let at = 0;
  const next = (): string => fields[at++] ?? '';

  const changes: Change[] = [];
  while (fields[at]?.startsWith(':')) {
    const [oldMode, newMode, oldId, newId, status] = next().slice(1).split(' ');
    const oldName = next();
    const newName = status?.startsWith('R') ? next() : oldName;
    const [before, after] = [versionOf(oldName, oldMode, oldId), versionOf(newName, newMode, newId)];
    changes.push({ path: (after ?? before)?.path ?? '', before, after });
  }
  // The counts follow, in the same order. Those of a rename end in a tab, and have its two names after them.
  for (const change of changes) {
    const [, added, removed, name] = /^(\S+)\t(\S+)\t(.*)/s.exec(next()) ?? [];
    if (!name) at += 2;
    if (added !== '-') change.lines = { added: Number(added), removed: Number(removed) };
  }
  return changes;
}

function versionOf(name: string, mode = '', id = ''): Version | undefined {
  const rawPath = Buffer.from(name, 'latin1');
  return mode === '000000' ? undefined : { path: rawPath.toString(), rawPath, mode, id };
}
