import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessMissing } from '../files.js';
import { runErrand } from './errands.js';
import { OWN_MARK } from './marks.js';
import { sweep } from './sweep.js';
import { identityOf } from './table.js';

// A guardian ends what its worker started, unless both are killed at once. So each worker leaves an empty file that
// is named for its mark and its identity, and whoever finds the file of a dead one does the guardian's job.

const folderIn = (stateDir: string): string => join(stateDir, 'workers');

export async function recordOwnMark(stateDir: string): Promise<void> {
  await mkdir(folderIn(stateDir), { recursive: true, mode: 0o700 });
  await writeFile(join(folderIn(stateDir), `${OWN_MARK}@${identityOf(process.pid)}`), '');
}

export async function endOrphans(stateDir: string): Promise<void> {
  for (const name of (await unlessMissing(readdir(folderIn(stateDir)))) ?? []) {
    const [, mark, identity] = /^(\d{8})@(.+)$/.exec(name) ?? [];
    if (!mark || !identity || (await runErrand('isAlive', identity))) continue;
    await sweep(mark, { graceMs: 500 });
    await rm(join(folderIn(stateDir), name), { force: true });
  }
}
