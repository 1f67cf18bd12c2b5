import { cpSync, existsSync, lstatSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Place } from '../../contract/index.js';
import { LIMITS } from '../../contract/index.js';
import type { Store } from '../../host/git/store.js';
import { RunLog } from '../../project/run-log.js';
import { copySource } from '../../project/secrets.js';
import type { Job } from '../../project/settings.js';
import { shorten } from '../../text/index.js';
import { shellEnvironment } from '../environment.js';
import { nameOrigin } from './agent-repository.js';
import { baseFacts } from './base-facts.js';
import type { Checkout } from './checkout.js';
import { runShellLine } from './shell.js';

export class SetupError extends Error {}

/** Readies the checkout of the worker and the checks at `commit`: `copy` every time, `setup` once. */
export async function openWorkspace(
  job: Job,
  store: Store,
  checkout: Checkout,
  place: Place,
  commit: string,
): Promise<void> {
  const { setup } = job.settings;
  const { taskId, base } = place.position;
  const open = async (): Promise<void> => {
    await checkout.open(commit);
    const maybe = checkout.notes.submodules || existsSync(join(checkout.dir, '.gitmodules'));
    if (maybe || (await baseFacts(store, base.commit)).submodules.length > 0) await checkout.restoreSubmodules();
  };
  await checkout.keepUnsaved();
  await open();
  await copyFiles(job, checkout);
  if (!setup || checkout.notes.setup === setup.run) return;

  if (checkout.notes.submodules) nameOrigin(checkout.dir, await store.origin());
  const log = new RunLog(job, taskId, 'setup', 'setup');
  const env = shellEnvironment(job.settings, 'setup', { ...place, taskId }, base.commit);
  const { failure, output } = await runShellLine(job, log, setup, checkout.dir, env).finally(() => log.close());
  if (failure)
    throw new SetupError(shorten(job.redact(`setup (${setup.run}) ${failure}\n${output}`), LIMITS.causeBytes));

  await checkout.noteProvided();
  // What it did to tracked files, such as a lock file, is no part of the worker's change.
  await open();
  checkout.note({ setup: setup.run });
}

async function copyFiles({ settings }: Job, checkout: Checkout): Promise<void> {
  const { provided } = checkout;
  const added = settings.copy.filter((path) => !provided.includes(path));
  if (added.length > 0) {
    const [tracked] = await checkout.listFiles('--', ...added.map((path) => `:(literal)${path}`));
    if (tracked) throw new SetupError(`copy: ${tracked} is tracked by git, so every checkout has it already`);
    checkout.note({ provided: [...provided, ...added] });
  }
  for (const path of settings.copy) {
    const [source, target] = [copySource(settings, path), join(checkout.dir, path)];
    if (!existsSync(source)) throw new SetupError(`copy: ${source} does not exist`);
    if (isBehindLink(checkout.dir, path))
      throw new SetupError(`copy: ${path} cannot be put in the checkout, where its folder is a link or a file`);
    rmSync(target, { recursive: true, force: true });
    cpSync(source, target, { recursive: true, dereference: true });
  }
}

/** Through a link, a copy would land outside the checkout, or where it would be committed. */
function isBehindLink(dir: string, path: string): boolean {
  const folder = dirname(path);
  if (folder === '.') return false;
  return isBehindLink(dir, folder) || lstatSync(join(dir, folder), { throwIfNoEntry: false })?.isDirectory() === false;
}
