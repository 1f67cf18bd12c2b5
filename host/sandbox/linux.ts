import type { Confinement } from './confinement.js';
import { isVisible, type Rule, ruleFor, type View } from './view.js';

/** bubblewrap's arguments, up to the command. */
export function bubblewrapArgs({ rules, links }: View, network: Confinement['network'], cwd: string): string[] {
  const [root = [], ...mounts] = rules.map(mountOf);
  const emptied = rules.filter(({ access, isFolder }) => isFolder && !isVisible(access) && access !== 'temporary');
  return [
    ...['--unshare-user', '--unshare-pid', '--unshare-ipc', ...(network === 'private' ? ['--unshare-net'] : [])],
    // Its session is new already. Left in its group, it can be ended whatever it does to its mark.
    ...['--cap-drop', 'ALL', '--die-with-parent'],
    ...[...root, '--dev', '/dev', '--proc', '/proc', ...mounts.flat()],
    ...links.flatMap(({ path, target }) => ['--symlink', target, path]),
    // Last, once the mount points inside them are made. A write there would succeed, and be lost.
    ...emptied.flatMap(({ path }) => ['--remount-ro', path]),
    ...['--chdir', cwd, '--'],
  ];
}

function mountOf({ path, isFolder, access }: Rule): string[] {
  if (access === 'write') return [path.startsWith('/dev/') ? '--dev-bind' : '--bind', path, path];
  if (access === 'read') return ['--ro-bind', path, path];
  if (isFolder) return ['--tmpfs', path];
  // Package managers take an empty file, and stop at one that they cannot open.
  return [access === 'package settings' ? '--dev-bind' : '--ro-bind', '/dev/null', path];
}

/** /tmp, unless the configuration has put the host's there to be read. */
export function temporaryFolderIn({ rules }: View): string {
  return ruleFor(rules, '/tmp').access === 'read' ? '/var/tmp' : '/tmp';
}
