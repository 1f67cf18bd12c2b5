import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Environment } from '../environment.js';
import { PACKAGE_MANAGERS, type PackageManagerName } from './package-managers.js';

// Where machines keep what a sandbox hides. `~` is the home folder, and `$NAME` a variable, if it is set.

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Other programs' files and sockets. A run gets empty ones of its own. */
const TEMPORARY = words('/tmp /var/tmp /run /var/run $TMPDIR $TMP $TEMP $XDG_RUNTIME_DIR');

const CREDENTIALS = words(`
  ~/.ssh ~/.gnupg $GNUPGHOME ~/.password-store ~/.local/share/keyrings ~/.local/share/kwalletd ~/.pki
  ~/.git-credentials ~/.gitcookies ~/.config/git/credentials ~/.cache/git/credential ~/.Xauthority $XAUTHORITY
  ~/.config/gh $GH_CONFIG_DIR ~/.config/hub ~/.config/glab-cli ~/.config/tea
  ~/.aws $AWS_SHARED_CREDENTIALS_FILE $AWS_WEB_IDENTITY_TOKEN_FILE ~/.azure ~/.oci ~/.s3cfg ~/.boto
  ~/.config/gcloud $CLOUDSDK_CONFIG $GOOGLE_APPLICATION_CREDENTIALS ~/.config/doctl ~/.config/rclone
  ~/.kube $KUBECONFIG ~/.docker/config.json $DOCKER_CONFIG/config.json ~/.config/containers/auth.json
  ~/.terraform.d/credentials.tfrc.json ~/.terraformrc ~/.okta ~/.pulumi/credentials.json ~/.vault-token ~/.fly/config.yml
  ~/.config/op ~/.1password ~/.config/sops ~/.pgpass $PGPASSFILE ~/.my.cnf ~/.pypirc ~/.gem/credentials
  ~/.cache/huggingface/token ~/.cache/huggingface/stored_tokens $HF_HOME/token $HF_HOME/stored_tokens
  ~/.mozilla ~/.thunderbird ~/.config/google-chrome ~/.config/chromium ~/.config/BraveSoftware
  ~/.claude.json ~/.claude/.credentials.json ~/.claude/settings.json ~/.claude/backups
  ~/.claude/.credentials.json.sealed ~/.claude/.device-keys.json
  $CLAUDE_CONFIG_DIR/.claude.json $CLAUDE_CONFIG_DIR/.credentials.json $CLAUDE_CONFIG_DIR/settings.json
  ~/.codex/auth.json $CODEX_HOME/auth.json ~/.codex/config.toml $CODEX_HOME/config.toml
  ~/.codex/shell_snapshots $CODEX_HOME/shell_snapshots ~/.gemini ~/.copilot ~/.config/github-copilot ~/.local/share/opencode
  ~/.config/temporalio $TEMPORAL_CONFIG_FILE $TEMPORAL_TLS_CLIENT_KEY_PATH
  ~/Library/Keychains ~/Library/Cookies
  /etc/shadow /etc/shadow- /etc/gshadow /etc/ssl/private
  /etc/ssh/ssh_host_rsa_key /etc/ssh/ssh_host_ecdsa_key /etc/ssh/ssh_host_ed25519_key
  /run/docker.sock /run/podman/podman.sock /run/secrets
`).concat(['temporalio', 'Google/Chrome', 'Firefox'].map((name) => `~/Library/Application Support/${name}`));

/** People type and paste secrets. */
const HISTORIES = words(`
  $HISTFILE ~/.history ~/.sh_history ~/.bash_history ~/.bash_sessions ~/.zsh_history $ZDOTDIR/.zsh_history
  ~/.zhistory ~/.histfile ~/.zsh_sessions ~/.local/share/fish/fish_history ~/.local/share/atuin
  ~/.psql_history ~/.mysql_history ~/.sqlite_history ~/.rediscli_history ~/.dbshell ~/.mongodb
  ~/.python_history ~/.node_repl_history ~/.irb_history ~/.claude/history.jsonl ~/.codex/history.jsonl
`);

/** Where people export their keys. What else these set is in a run's environment already. */
const START_UP = [
  ...words(`
    ~/.profile ~/.bashrc ~/.bash_profile ~/.bash_login ~/.bash_aliases ~/.bashrc.d ~/.bashrc.local ~/.zshrc.local
    ~/.kshrc ~/.cshrc ~/.tcshrc ~/.login ~/.xprofile ~/.pam_environment ~/.config/fish ~/.config/nushell
    ~/.config/environment.d ~/.envrc ~/.secrets
  `),
  ...words('.zshenv .zprofile .zshrc .zlogin').flatMap((name) => [`~/${name}`, `$ZDOTDIR/${name}`]),
];

/** Each is of use wherever it lies. On many systems the first is a link into /run. */
const TOOLS = words(`
  /etc/resolv.conf ~ $SSL_CERT_FILE $SSL_CERT_DIR $NODE_EXTRA_CA_CERTS $GIT_CONFIG_GLOBAL $JAVA_HOME $RUSTUP_HOME
`);

const MOVED_BY: Record<string, string> = {
  '~/.config': 'XDG_CONFIG_HOME',
  '~/.cache': 'XDG_CACHE_HOME',
  '~/.local/share': 'XDG_DATA_HOME',
};

type Places = Record<'temporary' | 'credentials' | 'startUp' | 'tools', string[]>;

/** The Temporal worker's process, which a run must learn no secret of. */
export interface Starter {
  env: Environment;
  cwd: string;
}

/** For a run with `env`. It may lack some of the worker's variables or have another home, so the places of both are hidden. */
export function placesFor(env: Environment, starter: Starter): Places {
  const ofBoth = (templates: string[]): string[] => [
    // The background worker has left the folder that it was started from.
    ...[starter.cwd, starter.env.PWD].flatMap((cwd) => expand(templates, starter.env, cwd)),
    ...expand(templates, env),
  ];
  // A toolchain keeps its libraries beside its `bin`.
  const onPath = (env.PATH ?? '').split(delimiter).flatMap((dir) => [dir, ...(isBin(dir) ? [dirname(dir)] : [])]);
  return {
    temporary: ofBoth(TEMPORARY),
    credentials: ofBoth([...CREDENTIALS, ...HISTORIES]),
    startUp: ofBoth(START_UP),
    tools: [...expand(TOOLS, env), ...onPath.filter(isAbsolute)],
  };
}

export function packageSettingsOf(managers: PackageManagerName[], ...envs: Environment[]): string[] {
  const templates = managers.flatMap((name) => words(PACKAGE_MANAGERS[name].settings));
  return envs.flatMap((env) => expand(templates, env));
}

const isBin = (dir: string): boolean => ['bin', '.bin'].includes(basename(dir));

export const homeIn = (env: NodeJS.ProcessEnv): string => env.HOME ?? homedir();

/** A variable's relative path counts only if there is a `cwd` for it to start from. */
export function expand(templates: string[], env: NodeJS.ProcessEnv, cwd?: string): string[] {
  const home = homeIn(env);
  return templates
    .flatMap((template) => {
      const [first = '', ...rest] = template.split('/');
      if (first === '') return template;
      if (first !== '~') {
        const values = env[first.slice(1)]?.split(delimiter).filter(Boolean) ?? [];
        return values.map((value) => join(cwd ? resolve(cwd, value) : value, ...rest));
      }
      const moved = template.replace(/^~\/(\.config|\.cache|\.local\/share)(?=\/)/, (usual) => `$${MOVED_BY[usual]}`);
      return [join(home, ...rest), ...(moved === template ? [] : expand([moved], env))];
    })
    .filter(isAbsolute);
}

/** A socket can be used wherever it can be seen, even read-only. macOS refuses them all, and needs no list. */
export function hostSockets(): string[] {
  if (process.platform !== 'linux') return [];
  const table = readFileSync('/proc/net/unix', 'utf8');
  return [...table.matchAll(/^(?:\S+ +){7}(\/.*)$/gm)].map(([, path = '']) => path);
}
