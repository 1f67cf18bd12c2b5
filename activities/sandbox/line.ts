import { dirname, isAbsolute } from 'node:path';
import type { ShellLine } from '../../contract/index.js';
import type { Environment } from '../../host/environment.js';
import { settingsIn } from '../../host/git/settings.js';
import type { Store } from '../../host/git/store.js';
import { withLock } from '../../host/lock.js';
import type { Confinement } from '../../host/sandbox/confinement.js';
import { packageManagersOf } from '../../host/sandbox/package-managers.js';
import type { Job } from '../../project/settings.js';
import { type LineRole, shellEnvironment } from '../environment.js';
import { fileNames, listingOf } from '../workspace/checkout/listing.js';
import type { Workspace } from '../workspace/checkout/provision.js';
import { foldersOf } from '../workspace/paths.js';
import { scriptsOf } from './scripts.js';
import { workingSurroundings } from './surroundings.js';

/** Not under a state directory or a home, so that it is the same for all of this user's projects. */
const HOST_NETWORK_LOCK = `/tmp/lastword-network-${process.getuid?.()}`;

export interface LineSurroundings {
  command: string[];
  cwd: string;
  env: Environment;
  /** The variables that hold secrets, and are not in `env`. */
  withheld: string[];
  confinement: Confinement | null;
}

/** Where and how a line of `setup`, `format` or `checks` runs. */
export async function surroundingsOfLine(
  { job, place, checkout }: Workspace,
  role: LineRole,
  line: ShellLine,
): Promise<LineSurroundings> {
  const { taskId, base } = place.position;
  const { sandbox } = job.settings;
  const command = ['/bin/sh', '-c', line.run];
  const bare = {
    command,
    cwd: checkout.dir,
    ...shellEnvironment(job.settings, role, { ...place, taskId }, base.commit),
  };
  if (!sandbox) return { ...bare, confinement: null };

  const isSetup = role === 'setup';
  const { confinement, env, caches } = await workingSurroundings(job, sandbox, { ...bare, hasCopies: true });
  return {
    ...bare,
    env: { ...env, ...caches },
    confinement: {
      ...confinement,
      scripts: scriptsOf(command),
      // Node looks for a package in every folder above, and many a home folder has a stray install.
      emptied: [...confinement.emptied, ...foldersOf(checkout.dir).map((folder) => `${folder}/node_modules`)],
      nearby: isSetup ? await localSubmodules(checkout.store, base.commit) : [],
      // By the base's files, so that a worker opens nothing by adding a manifest.
      packageManagers: isSetup
        ? packageManagersOf(line.run, fileNames(await listingOf(checkout.store, base.commit)))
        : [],
      network: isSetup || line.network ? 'host' : 'private',
    },
  };
}

/** Where `setup` may clone submodules from on this machine. Those of submodules tend to lie beside them. */
async function localSubmodules(store: Store, commit: string): Promise<string[]> {
  if (Object.keys((await listingOf(store, commit)).submodules).length === 0) return [];
  const args = ['config', '-z', '--blob', `${commit}:.gitmodules`, '--get-regexp', '\\.url$'];
  const [origin, { stdout }] = await Promise.all([store.origin(), store.run(args, { allow: [1, 128] })]);
  const urls = [origin, ...settingsIn(stdout).map(([, url]) => url)];
  const paths = urls.map((url) => url.replace(/^file:\/\//, '')).filter(isAbsolute);
  return paths.flatMap((path) => [path, dirname(path)]);
}

/** Checks that share the host's ports go one at a time, or one would test another's server. On macOS all do. */
export function inTurn<T>(job: Job, role: LineRole, line: ShellLine, run: () => Promise<T>): Promise<T> {
  const sharesPorts = line.network || (role === 'check' && job.settings.sandbox && process.platform !== 'linux');
  const onWait = (): void => job.report('checks', "waiting for another check that uses the host's network");
  return sharesPorts ? withLock(HOST_NETWORK_LOCK, { signal: job.signal, onWait }, run) : run();
}
