import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Brief, LIMITS, type Position, shorten } from '../workflows/contract/index.js';
import { shellEnvironment } from './environment.js';
import { baseFacts } from './git/base-facts.js';
import type { Checkout } from './git/checkout.js';
import { patchArgs } from './git/diff.js';
import type { Store } from './git/store.js';
import { RunLog } from './run-log.js';
import { copySource } from './secrets.js';
import type { Job } from './settings.js';
import { runShellLine } from './shell.js';

export type Place = Pick<Brief, 'position' | 'stage' | 'phase' | 'round'>;

export class SetupError extends Error {}

/** Readies the checkout of the worker and the checks at `commit`: `copy` every time, `setup` once. */
export async function openWorkspace(
  job: Job,
  store: Store,
  checkout: Checkout,
  place: Place,
  commit: string,
): Promise<void> {
  const { setup, copy } = job.settings;
  await keepLeftovers(store, checkout, place.position);
  await checkout.open(commit);
  await copyFiles(job, checkout);
  if (!setup || checkout.notes.setup === setup.run) return;

  const { taskId, base } = place.position;
  const log = new RunLog(job, taskId, 'setup', 'setup');
  const env = shellEnvironment(job.settings, 'setup', { ...place, taskId }, base.commit);
  const { failure, output } = await runShellLine(job, log, setup, checkout.dir, env).finally(() => log.close());
  if (failure)
    throw new SetupError(shorten(job.redact(`setup (${setup.run}) ${failure}\n${output}`), LIMITS.causeBytes));

  const created = await checkout.listFiles('--others', '--exclude-standard', '--directory', '--no-empty-directory');
  checkout.note({ setup: setup.run, provided: [...new Set([...copy, ...created])] });
  // What it did to tracked files, such as a lock file, is no part of the worker's change.
  await checkout.open(commit);
}

async function copyFiles({ settings }: Job, checkout: Checkout): Promise<void> {
  const { provided = [] } = checkout.notes;
  const added = settings.copy.filter((path) => !provided.includes(path));
  if (added.length > 0) {
    const [tracked] = await checkout.listFiles('--', ...added.map((path) => `:(literal)${path}`));
    if (tracked) throw new SetupError(`copy: ${tracked} is tracked by git, so every checkout has it already`);
    checkout.note({ provided: [...provided, ...added] });
  }
  for (const path of settings.copy) {
    const [source, target] = [copySource(settings, path), join(checkout.dir, path)];
    if (!existsSync(source)) throw new SetupError(`copy: ${source} does not exist`);
    rmSync(target, { recursive: true, force: true });
    cpSync(source, target, { recursive: true, dereference: true });
  }
}

/** Saves what a failed, stopped or killed try left as a patch beside its log. Returns the patch's path, if there was any. */
export async function keepLeftovers(store: Store, checkout: Checkout, { base }: Position): Promise<string | undefined> {
  const { unsaved } = checkout.notes;
  if (!unsaved) return undefined;
  const tree =
    existsSync(checkout.dir) &&
    (await checkout.writeTree(unsaved.from, (await baseFacts(store, base.commit)).submodules));
  const changed = tree && tree !== (await store.resolve(unsaved.from))?.tree;
  if (changed) await store.git([...patchArgs(unsaved.from, tree), '--binary', `--output=${unsaved.patchFile}`]);
  checkout.note({ unsaved: undefined });
  return changed ? unsaved.patchFile : undefined;
}
