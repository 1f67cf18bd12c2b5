import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { writeAtomically } from '../../host/files.js';
import { runGit } from '../../host/git/git.js';
import { settingsIn, textOfSetting } from '../../host/git/settings.js';
import { expand } from '../../host/sandbox/places.js';
import { passwordsIn } from '../../host/secrets/values.js';
import { secretsInSetting } from '../../host/secrets/variables.js';
import { versionOf } from '../../project/copied-settings.js';

// Tools need the user's git settings, such as a name, a proxy or a certificate. So those files are hidden only if
// they hold a secret, and git is then given a copy without it.

const USUAL_FILES = ['~/.config/git/config', '~/.gitconfig'];
const INCLUDE = /^include(if\..*)?\.path$/;
const ALWAYS_SECRET = /\.(extraheader|smtppass)$/;
/** The keys are hidden, so a test that commits in a repository of its own would fail. */
const SIGNS = /^(commit|tag)\.gpgsign$/;

interface UserGitSettings {
  /** Every file that was looked for, included ones too. */
  files: string[];
  secretFiles: string[];
  /** The files that a setting names for logging in. */
  logins: string[];
  /** What is turned off for a run. */
  overrides: Record<string, string>;
  /** The other settings that are in force, as text. */
  harmless: string;
}

let last: { version: string; settings: UserGitSettings } | undefined;

/** The user's git files that hold a secret and are not `opened`, and the settings that git gets in their place, if any. */
export async function hiddenGitSettings(
  stateDir: string,
  opened: string[],
): Promise<{ files: string[]; copy?: string; overrides: Record<string, string> }> {
  const { secretFiles, logins, overrides, harmless } = await currentSettings();
  const files = secretFiles.filter((file) => !opened.includes(file));
  if (files.length === 0) return { files: logins, overrides };
  const copy = join(stateDir, `gitconfig-${createHash('sha256').update(harmless).digest('hex').slice(0, 12)}`);
  if (!existsSync(copy)) await writeAtomically(copy, harmless);
  return { files: [...files, ...logins], copy, overrides };
}

async function currentSettings(): Promise<UserGitSettings> {
  const [usual, chosen] = [expand(USUAL_FILES, process.env), expand(['$GIT_CONFIG_GLOBAL'], process.env)];
  const versionWith = async ({ files }: UserGitSettings): Promise<string> =>
    [chosen, usual, await versionOf('/', files)].join();
  const known = last;
  if (known && known.version === (await versionWith(known.settings))) return known.settings;

  const settings: UserGitSettings = { files: [], secretFiles: [], logins: [], overrides: {}, harmless: '' };
  for (const file of chosen) await readInto(settings, file, true);
  for (const file of usual) await readInto(settings, file, chosen.length === 0);
  last = { version: await versionWith(settings), settings };
  return settings;
}

async function readInto(settings: UserGitSettings, file: string, isInForce: boolean): Promise<void> {
  if (settings.files.includes(file)) return;
  settings.files.push(file);
  if (!existsSync(file)) return;
  const { stdout } = await runGit(['config', '--file', file, '--list', '-z'], { cwd: '/', allow: [128] });
  for (const [key, value] of settingsIn(stdout)) {
    const named = (path: string): string => resolve(dirname(file), path.replace(/^(~|\$HOME)(?=\/)/, homedir));
    settings.logins.push(...loginFilesIn(key, value).map(named));
    if (INCLUDE.test(key)) await readInto(settings, named(value), isInForce && key === 'include.path');
    else if (SIGNS.test(key) && value !== 'false') settings.overrides[key] = 'false';
    else if (isSecret(key, value)) settings.secretFiles.push(file);
    else if (isInForce) settings.harmless += textOfSetting([key, value]);
  }
}

function loginFilesIn(key: string, value: string): string[] {
  if (/^http\.(.*\.)?(cookiefile|sslkey)$/.test(key)) return value ? [value] : [];
  const stored = /^credential\.(.*\.)?helper$/.test(key) && /store\s.*--file[= ]\s*(?:(["'])(.+?)\1|(\S+))/.exec(value);
  return stored ? [stored[2] ?? stored[3] ?? ''] : [];
}

/** A key may have a URL in its middle, and that a password. */
function isSecret(key: string, value: string): boolean {
  const name = key.slice(key.lastIndexOf('.') + 1);
  return ALWAYS_SECRET.test(key) || [...passwordsIn(key), ...secretsInSetting(name, value)].length > 0;
}
