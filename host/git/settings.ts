import { findProgram } from '../programs.js';
import { entriesOf } from './git.js';

/**
 * What the engine's git and the agents' git both read a checkout by, so that they agree with each other and with a
 * fresh clone, whatever the repository or its user has set.
 */
const CORE = {
  bare: false,
  fileMode: true,
  symlinks: true,
  autocrlf: false,
  eol: 'lf',
  excludesFile: '/dev/null',
  attributesFile: '/dev/null',
  trustctime: true,
  checkStat: 'default',
  ignoreStat: false,
  untrackedCache: false,
  ignoreCase: process.platform === 'darwin',
};

const LFS_FILTER = `[filter "lfs"]
clean = git-lfs clean -- %f
smudge = git-lfs smudge -- %f
process = git-lfs filter-process
required = true`;

let lfsFound = false;

/** Git LFS works wherever it is installed, with or without `git lfs install`. */
export function hasLfs(): boolean {
  lfsFound ||= findProgram('git-lfs', process.env, '/') !== null;
  return lfsFound;
}

export const quotedSetting = (value: string): string => JSON.stringify(value);

export type Setting = [key: string, value: string];

/** As lines of a configuration file. */
export function textOfSetting([key, value]: Setting): string {
  const [, section, subsection, name] = /^([^.]*)(?:\.(.*))?\.([^.]*)$/.exec(key) ?? [];
  return `[${section}${subsection === undefined ? '' : ` ${quotedSetting(subsection)}`}]\n${name} = ${quotedSetting(value)}\n`;
}

/** What `git config -z` listed. */
export function settingsIn(output: string): Setting[] {
  return entriesOf(output).map((entry) => {
    const [key = '', value = 'true'] = entry.split(/\n(.*)/s);
    return [key, value];
  });
}

/** The text of a git configuration file for a checkout of `commit`. `first` is overridden by the rest. */
export function gitSettings(commit: string, first: string): string {
  const isSha256 = commit.length === 64;
  return [
    `[core]\nrepositoryformatversion = ${Number(isSha256)}`,
    isSha256 ? '[extensions]\nobjectformat = sha256' : [],
    first,
    '[core]',
    Object.entries(CORE).map(([key, value]) => `${key} = ${value}`),
    '[status]\nshowUntrackedFiles = normal',
    hasLfs() ? LFS_FILTER : [],
    '',
  ]
    .flat()
    .join('\n');
}
