import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { without, workerEnvironment } from '../../host/environment.js';

/** They differ from one terminal, folder or command to the next, or never reach an agent or a check. */
const VOLATILE = new RegExp(
  `^(${[
    '_|__.*|PWD|OLDPWD|INIT_CWD|SHLVL|PS[0-4]|R?PROMPT.*|HIST.*|DIRENV_.*|STARSHIP_.*|ATUIN_.*|FNM_MULTISHELL_PATH',
    'TERM.*|COLOR.*|(NO|FORCE)_COLOR|CLICOLOR.*|LS_COLORS|COLUMNS|LINES|.*_TTY|TTY|WINDOW.*|STY|TMUX.*|ZELLIJ.*',
    '(ITERM|LC_TERMINAL|KITTY|WEZTERM|ALACRITTY|GHOSTTY|KONSOLE|GNOME_TERMINAL|VTE|TILIX|WT|WARP|VSCODE).*',
    '.*SESSION_?ID|SHELL_SESSION.*|XDG_(SESSION.*|VTNR|SEAT|ACTIVATION_TOKEN)|DESKTOP_STARTUP_ID|XPC_.*|WSL_INTEROP',
    'SSH_(CLIENT|CONNECTION)|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|MANAGERPID|SUDO_COMMAND',
    'npm_(command|execpath|lifecycle_.*|package_.*)|LASTWORD_.*|TEMPORAL_.*',
  ].join('|')})$`,
);

/**
 * Differs when a worker started by this process would have other code, or give agents and checks
 * another environment. It is one digest of all, so no value can be read from it, or guessed alone.
 */
export function workerFingerprint(): string {
  const require = createRequire(import.meta.url);
  const bundle = require.resolve('#workflow-bundle');
  const code = [process.execPath, require('lastword/package.json').version, bundle, statSync(bundle).mtimeMs];
  const variables = Object.entries(without(workerEnvironment(), (name) => VOLATILE.test(name))).sort();
  return createHash('sha256')
    .update(JSON.stringify([code, variables]))
    .digest('hex');
}
