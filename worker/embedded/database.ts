// Temporal's dev server never migrates a database. A later one opens it, and then no task moves.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessMissing, writeAtomically } from '../../host/files.js';
import {
  ensureTemporalCli,
  findTemporalClis,
  findTemporalCliWith,
  PINNED_SERVER,
  serverVersionOf,
} from '../../host/temporal-cli.js';
import { databaseFile } from '../../project/embedded-record.js';
import type { Say } from './control.js';

/** A Temporal CLI with the server that made the database, whose version is kept beside it. */
export async function cliForDatabase(stateDir: string, say: Say): Promise<string> {
  const database = databaseFile(stateDir);
  const versionFile = join(stateDir, 'temporal.version');
  const exists = existsSync(database);
  const made = exists && /\d+\.\d+/.exec((await unlessMissing(readFile(versionFile, 'utf8'))) ?? '')?.[0];
  if (!made) {
    // lastword 0.1 kept no version, and took the first that it found.
    const cli = (exists && findTemporalClis()[0]) || (await ensureTemporalCli(say));
    await writeAtomically(versionFile, `${await serverVersionOf(cli)}\n`);
    return cli;
  }
  let cli = await findTemporalCliWith(made);
  if (!cli && made === PINNED_SERVER) {
    await ensureTemporalCli(say);
    cli = await findTemporalCliWith(made);
  }
  if (cli) return cli;
  throw new Error(
    `${database} was made by Temporal's server ${made}, and only that version can run its tasks. ` +
      `Point TEMPORAL_CLI_PATH at a Temporal CLI whose --version says "Server ${made}", or move the database away to start afresh.`,
  );
}
