// Records format-1/ and its histories with a built checkout of 16cdb39, the release 0.1:
//
//   node test/upgrade/record-format-1.mjs CHECKOUT TEMPORAL_CLI
//
// Run it only to add a story. What 0.1 left must open as it is: a failing test is no reason to.
// Paths and host names end up in Temporal's database, so it runs under bubblewrap, with neutral ones.
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const [checkout, temporalCli] = process.argv.slice(2);
if (!temporalCli) throw new Error('Usage: record-format-1.mjs CHECKOUT TEMPORAL_CLI');

const env = { PATH: '/opt/bin:/usr/bin', HOME: '/srv/home', TZ: 'UTC', USER: 'shop' };
const args = [
  ['--unshare-all', '--die-with-parent', '--hostname', 'shop', '--clearenv'],
  ...Object.entries(env).map((entry) => ['--setenv', ...entry]),
  ...['/usr', '/bin', '/lib', '/lib64', '/etc/alternatives'].map((dir) => ['--ro-bind-try', dir, dir]),
  ['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp', '--tmpfs', '/srv'],
  ['--ro-bind-data', '0', '/proc/sys/kernel/random/boot_id'],
  ['--ro-bind', process.execPath, '/opt/bin/node'],
  ['--ro-bind', resolve(temporalCli), '/opt/bin/temporal'],
  ['--ro-bind', resolve(checkout), '/opt/lastword'],
  ['--bind', fileURLToPath(new URL('..', import.meta.url)), '/opt/test'],
  ['--chdir', '/srv', 'node', '/opt/test/upgrade/recording.mjs'],
];
const bootId = '00000000-0000-0000-0000-000000000000\n';
const { status, error } = spawnSync('bwrap', args.flat(), { input: bootId, stdio: ['pipe', 1, 2] });
if (error) throw error;
process.exitCode = status ?? 1;
