import { isVisible, type View } from './access.js';
import type { Confinement } from './confinement.js';

/** Users and groups, logging, name resolution, certificates and file events. Not the keychain, and no launcher. */
const SERVICES = [
  'com.apple.system.opendirectoryd.libinfo',
  'com.apple.system.opendirectoryd.membership',
  'com.apple.system.notification_center',
  'com.apple.system.logger',
  'com.apple.logd',
  'com.apple.bsd.dirhelper',
  'com.apple.SystemConfiguration.configd',
  'com.apple.SystemConfiguration.DNSConfiguration',
  'com.apple.trustd.agent',
  'com.apple.FSEvents',
];

const BASE = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty system-socket)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow mach-lookup ${SERVICES.map((name) => `(global-name "${name}")`).join(' ')})
(allow file-read*)
(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|tty|ptmx|ttys[0-9]+|fd/[0-9]+|dtracehelper)$"))`;

// macOS has one loopback for all, so `private` can only keep a run from leaving the machine.
const NETWORK = {
  host: `(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))`,
  private: `(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))`,
};

/**
 * sandbox-exec's arguments, up to the command. The last rule that matches counts. Paths are passed
 * as parameters, so that none is ever read as part of the profile.
 */
export function seatbeltArgs({ rules }: View, network: Confinement['network']): string[] {
  const lines = rules.map(({ access, isFolder }, index) => {
    const where = `(${isFolder ? 'subpath' : 'literal'} (param "P${index}"))`;
    if (access === 'write') return `(allow file-read-data file-write* network-bind network-outbound ${where})`;
    return isVisible(access)
      ? `(allow file-read-data ${where})`
      : `(deny file-read-data file-write* network-bind network-outbound ${where})`;
  });
  const parameters = rules.flatMap(({ path }, index) => ['-D', `P${index}=${path}`]);
  return ['-p', [BASE, NETWORK[network], ...lines].join('\n'), ...parameters, '--'];
}
