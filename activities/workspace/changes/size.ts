import { join } from 'node:path';
import type { ChangeSize } from '../../../contract/index.js';
import { withTemporaryFolder } from '../../../host/files.js';
import type { Store } from '../../../host/git/store.js';
import type { Change } from './list.js';
import { piecesOf, startsFile } from './patch-file.js';
import { BINARY_MARK, writeReadablePatch } from './readable.js';

export async function sizeOf(store: Store, changes: Change[]): Promise<ChangeSize> {
  const size = { files: changes.length, insertions: 0, deletions: 0 };
  for (const { lines } of changes) {
    size.insertions += lines?.added ?? 0;
    size.deletions += lines?.removed ?? 0;
  }
  const uncounted = changes.filter(({ lines }) => !lines);
  if (uncounted.length === 0) return size;

  return await withTemporaryFolder(async (dir) => {
    const file = join(dir, 'patch');
    await writeReadablePatch(store, uncounted, dir, file);
    let inHunks = false;
    for await (const piece of piecesOf(file)) {
      if (startsFile(piece)) inHunks = false;
      for (const line of piece.split('\n')) {
        inHunks ||= line.startsWith('@@');
        if (!inHunks || line.startsWith(BINARY_MARK, 1)) continue;
        if (line.startsWith('+')) size.insertions++;
        if (line.startsWith('-')) size.deletions++;
      }
    }
    return size;
  });
}
