import type { PackageManagerName } from './package-managers.js';

/** What one run may reach. All else on the machine it can read and cannot write. Paths are absolute. */
export interface Confinement {
  /** What lastword gives it: its checkout and package cache, and git's objects. */
  own: { read: string[]; write: string[] };
  /** What the configuration adds. It can open a credential store or a socket, by naming it. */
  added: { read: string[]; write: string[] };
  /** Programs that the configuration names, wherever they are. */
  scripts: string[];
  /** Readable even in a temporary folder, but never inside what is hidden. */
  nearby: string[];
  /** The user's own files. A script or an added path may lie inside one, and opens no more than itself. */
  workingTrees: string[];
  /** Folders whose repository's working trees, if they are in one, count among those. */
  repositories: string[];
  /** Nothing inside one can be opened, but what is its `own`. */
  stateDirs: string[];
  /** Files and folders that read as empty, such as settings that were found to hold a secret. */
  emptied: string[];
  /** Those whose settings it can read, with the registries' tokens in them. */
  packageManagers: PackageManagerName[];
  /** `private` is a loopback of its own, and nothing else. */
  network: 'host' | 'private';
}

export const NOTHING_ADDED: Omit<Confinement, 'own' | 'network'> = {
  added: { read: [], write: [] },
  scripts: [],
  nearby: [],
  workingTrees: [],
  repositories: [],
  stateDirs: [],
  emptied: [],
  packageManagers: [],
};

export function alsoWriting(confinement: Confinement, dir: string): Confinement {
  return { ...confinement, own: { ...confinement.own, write: [...confinement.own.write, dir] } };
}

/** There is no sandbox to be had. The message has the cause and the remedy. */
export class NoSandboxError extends Error {
  readonly finding: string;
  readonly remedy: string;

  constructor(what: string, why: string, packages = 'bubblewrap 0.5 or later') {
    const mend =
      process.platform === 'linux'
        ? `Install ${packages}, and allow unprivileged user namespaces (docs/sandbox.md has the steps for Ubuntu and Docker)`
        : 'Start lastword outside any other sandbox';
    const finding = `${what}: ${why.replace(/\.$/, '')}.`;
    const remedy = `${mend}. Or put "sandbox: false" in the configuration, to let agents' code run with all of your rights.`;
    super(`${finding} ${remedy}`);
    this.finding = finding;
    this.remedy = remedy;
  }
}
