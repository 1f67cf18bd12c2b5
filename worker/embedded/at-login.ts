// Has the user's service manager run `lastword up` at each login, so that reminders outlive a reboot.
import { mkdir, rm, symlink } from 'node:fs/promises';
import { homedir, userInfo } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { stateRoot } from '../../client/state-root.js';
import { writeAtomically } from '../../host/files.js';
import type { Project } from '../../project/project.js';

/** They say where things are. Any other may be a secret, and has to come from the user's profile. */
const KEPT_VARIABLES = /^(PATH|XDG_(STATE|CACHE|CONFIG|DATA)_HOME|LASTWORD_STATE_DIR|TEMPORAL_CLI_PATH)$/;

/** The words that run one of lastword's commands. */
type CommandLine = (command: string) => string[];

function commandLine({ configPath }: Project, main: string): CommandLine {
  const own = userInfo().shell ?? '';
  const shell = /\/(ba|z|k)sh$/.test(own) ? own : '/bin/sh';
  // The variable may be a relative path.
  const env = { ...process.env, LASTWORD_STATE_DIR: process.env.LASTWORD_STATE_DIR && stateRoot() };
  const variables = Object.entries(env).flatMap(([name, value]) =>
    value && KEPT_VARIABLES.test(name) ? `${name}=${value}` : [],
  );
  return (command) => [
    ...[shell, '-l', '-c', 'exec "$@"', 'lastword', '/usr/bin/env', ...variables],
    ...[process.execPath, main, command, '--config', configPath],
  ];
}

function systemdUnit(name: string, run: CommandLine): string {
  const quoted = (words: string[]): string =>
    words.map((word) => JSON.stringify(word).replace(/[$%]/g, '$&$&')).join(' ');
  return `[Unit]
Description=${name}

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=${quoted(run('up'))}
ExecStop=${quoted(run('down'))}
# What it prints has a link that signs in to Temporal UI.
StandardOutput=null
StandardError=journal

[Install]
WantedBy=default.target
`;
}

function launchdAgent(name: string, run: CommandLine): string {
  const string = (text: string): string =>
    `<string>${text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</string>`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>${string(name)}
  <key>ProgramArguments</key><array>${run('up').map(string).join('')}</array>
  <key>RunAtLoad</key><true/>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`;
}

function serviceOf({ stateDir }: Project): { name: string; file: string; link?: string } {
  const name = `lastword-${basename(stateDir)}`;
  if (process.platform === 'darwin') return { name, file: join(homedir(), 'Library/LaunchAgents', `${name}.plist`) };
  const dir = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd/user');
  // The link is all that `systemctl --user enable` makes.
  return { name, file: join(dir, `${name}.service`), link: join(dir, 'default.target.wants', `${name}.service`) };
}

/** Returns the file that it wrote. `main` is the command line's script. */
export async function startAtLogin(project: Project, main: string): Promise<string> {
  const { name, file, link } = serviceOf(project);
  await writeAtomically(file, (link ? systemdUnit : launchdAgent)(name, commandLine(project, main)), 0o644);
  if (link) {
    await mkdir(dirname(link), { recursive: true });
    await rm(link, { force: true });
    await symlink(file, link);
  }
  return file;
}

export async function stopStartingAtLogin(project: Project): Promise<void> {
  const { file, link } = serviceOf(project);
  for (const path of [link, file]) if (path) await rm(path, { force: true });
}
