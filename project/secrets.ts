import { basename, join } from 'node:path';
import { workerEnvironment } from '../host/environment.js';
import { ALL_PACKAGE_MANAGERS } from '../host/sandbox/package-managers.js';
import { packageSettingsOf } from '../host/sandbox/places.js';
import { secretsInPackageSettings } from '../host/secrets/package-settings.js';
import { type KnownSecret, Secrets } from '../host/secrets/secrets.js';
import { secretsInFile } from '../host/secrets/settings-file.js';
import { passwordsIn } from '../host/secrets/values.js';
import { secretsInVariable } from '../host/secrets/variables.js';
import { findCopiedSettings, readCopiedSettings, versionOf } from './copied-settings.js';
import type { Settings } from './settings.js';

interface Gathered {
  secrets: Secrets;
  watched: string[];
  version: string;
}

const gathered = new WeakMap<Settings, Gathered>();

export function copySource({ repo, dir }: Settings, path: string): string {
  return join(repo.kind === 'path' ? repo.location : dir, path);
}

/**
 * The secrets in the environment, the configuration, the copied files and the package managers' settings, which
 * `setup` may read. They are gathered again only for another `settings` object, or when one of those files has changed.
 */
export async function secretsOf(settings: Settings): Promise<Secrets> {
  const root = copySource(settings, '.');
  const last = gathered.get(settings);
  if (last && last.version === (await versionOf(root, last.watched))) return last.secrets;

  const copied = await findCopiedSettings(root, settings.copy);
  const packageSettings = packageSettingsOf(ALL_PACKAGE_MANAGERS, workerEnvironment());
  // Below ~/.m2 lie all of Maven's downloads.
  const packages = await findCopiedSettings('/', packageSettings, { deep: false });
  const watched = [...new Set([...copied.watched, ...packages.watched])];
  // Taken before the files are read, so that an edit in between is noticed next time.
  const version = await versionOf(root, watched);
  const known = [...(await inPackageSettings(packages.files)), ...inConfiguration(settings), ...inVariables(settings)];
  const remote = await settings.forge?.remote().catch(() => undefined);
  known.push(...passwordsIn(remote?.url ?? '').map((value) => ({ kind: "the remote's password", name: '', value })));
  for (const path of copied.files) {
    const found = await secretsInFile(path, await readCopiedSettings(join(root, path)));
    known.push(...found.map(([name, value]) => ({ kind: name ? `${name} in ${path}` : path, name, value })));
  }
  const secrets = new Secrets(known);
  gathered.set(settings, { secrets, watched, version });
  return secrets;
}

async function inPackageSettings(files: string[]): Promise<KnownSecret[]> {
  const inFile = async (path: string): Promise<KnownSecret[]> => {
    const found = await secretsInPackageSettings(path, await readCopiedSettings(path)).catch(() => []);
    return found.map(([name, value]) => ({
      kind: `a credential in a package manager's ${basename(path)}`,
      name,
      value,
    }));
  };
  return (await Promise.all([...new Set(files)].map(inFile))).flat();
}

function inConfiguration({ repo, withheld, agentSecrets }: Settings): KnownSecret[] {
  const values = [...passwordsIn(repo.location), ...withheld, ...agentSecrets];
  return values.map((value) => ({ kind: 'a secret of the configuration', name: '', value }));
}

function inVariables({ agents }: Settings): KnownSecret[] {
  const agentEnvs = [...agents.values()].map((agent) => ('env' in agent ? agent.env : {}));
  return [process.env, ...agentEnvs]
    .flatMap((env) => Object.entries(env))
    .flatMap(([name, text = '']) =>
      secretsInVariable(name, text).map((value) => ({ kind: `the variable ${name}`, name, value })),
    );
}
