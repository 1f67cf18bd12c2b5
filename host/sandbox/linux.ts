import { isInside } from '../paths.js';
import { isEmptied, type Rule, ruleFor, type View } from './access.js';
import type { Confinement } from './confinement.js';

/** bubblewrap's arguments, up to the command. */
export function bubblewrapArgs({ rules, links }: View, network: Confinement['network'], cwd: string): string[] {
  // A write in a hidden folder would succeed, and be lost. The folder's mode stops that at no cost, but
  // not in the folders that bubblewrap makes inside it. Only those that have any are mounted again.
  const remounted = rules.filter(
    (rule) =>
      isEmptied(rule) && [...rules, ...links].some((inner) => inner !== rule && isInside(inner.path, rule.path)),
  );
  const [root = [], ...mounts] = rules.map((rule) => [
    ...(isEmptied(rule) && !remounted.includes(rule) ? ['--perms', '0555'] : []),
    ...mountOf(rule),
  ]);
  return [
    ...['--unshare-user', '--unshare-pid', '--unshare-ipc', ...(network === 'private' ? ['--unshare-net'] : [])],
    // Its session is new already. Left in its group, it can be ended whatever it does to its mark.
    ...['--cap-drop', 'ALL', '--die-with-parent'],
    ...[...root, '--dev', '/dev', '--proc', '/proc', ...mounts.flat()],
    ...links.flatMap(({ path, target }) => ['--symlink', target, path]),
    ...remounted.flatMap(({ path }) => ['--remount-ro', path]),
    ...['--chdir', cwd, '--'],
  ];
}

function mountOf({ path, isFolder, access }: Rule): string[] {
  if (access === 'write') return [path.startsWith('/dev/') ? '--dev-bind' : '--bind', path, path];
  if (access === 'read') return ['--ro-bind', path, path];
  if (isFolder) return ['--tmpfs', path];
  // Programs take an empty file of settings, and stop at one that they cannot open.
  return [access === 'settings' ? '--dev-bind' : '--ro-bind', '/dev/null', path];
}

/** /tmp, unless the configuration has put the host's there to be read. */
export function temporaryFolderIn({ rules }: View): string {
  return ruleFor(rules, '/tmp').access === 'read' ? '/var/tmp' : '/tmp';
}
