import { realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { type Environment, workerEnvironment } from '../environment.js';
import { isInside } from '../paths.js';
import { viewFor } from '../process/errands.js';
import { isEmptied, isVisible, type Rule, ruleFor } from './access.js';
import type { Confinement } from './confinement.js';
import { ALL_PACKAGE_MANAGERS } from './package-managers.js';
import { packageSettingsOf } from './places.js';

// A sandbox does not report what it refused. These guess it from what the program then said.

const PATH = /(?<![\w.:/~-])(?:(?:file|unix):\/\/)?(\/[\w@+.-][^\s'"`‘’:,;()<>[\]]*)/g;
const READ_ONLY = /read-only file ?system|EROFS|operation not permitted|EPERM/i;
const DENIED = /permission denied|EACCES/i;
const OFFLINE =
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|connection refused|(could not|couldn't|failed to) (resolve|connect)|name resolution|network is unreachable|UnknownHost|dial tcp/i;
const NO_SSH_LOGIN = /Permission denied \(publickey|Host key verification failed/;
const NO_GIT_LOGIN = /could not read (Username|Password) for /;
const REFUSED_LOGIN = /\bE401\b|(error|code):? 401\b|\b401:? (Unauthorized|Client Error)|Authentication Failed/i;
const START_UP = /\b(ba|z)?sh +(-[a-z]*[li][a-z]*|--login)\b|\/\.(bashrc|bash_profile|z?profile|zshrc|zshenv)\b/;
const NO_PACKAGE = { PYTHONPATH: /No module named/, NODE_PATH: /Cannot find module/ };
const MOST_PATHS = 200;
const MOST_ADVICE = 3;

export interface Failed {
  confinement: Confinement;
  env: Environment;
  /** The command, and the end of what it printed. */
  text: string;
  /** The variables that it was not given. */
  withheld?: string[];
  /** Where its settings go. Default: `sandbox`. */
  key?: string;
}

/** The settings that would let a failed run do what the sandbox seems to have stopped. */
export async function adviceFor({ confinement, env, text, withheld = [], key = 'sandbox' }: Failed): Promise<string[]> {
  const { rules } = await viewFor(confinement, env);
  const mentions = text
    .split('\n')
    .flatMap((line) => [...line.matchAll(PATH)].map(([, path = '']) => ({ line, path })));
  const byPath = await Promise.all(
    mentions.slice(-MOST_PATHS).map(({ path, line }) => adviceOnPath(rules, path.replace(/\.$/, ''), line, key)),
  );
  const words = new Set(text.match(/\w+/g));
  const lacksProxy = confinement.network === 'host' && (OFFLINE.test(text) || /ETIMEDOUT|timed out/i.test(text));
  const advice = [
    ...byPath,
    ...withheld
      .filter((name) => words.has(name) || (/_proxy$/i.test(name) && lacksProxy))
      .map((name) => `${name} holds a secret, so it was withheld. To pass it on, add it to ${key}.env.`),
    ...Object.entries(NO_PACKAGE)
      .filter(([name, sign]) => sign.test(text) && process.env[name] && !env[name])
      .map(([name]) => `${name} was withheld, since a fresh clone would lack it. To pass it on, add it to ${key}.env.`),
    NO_SSH_LOGIN.test(text) && `The sandbox hides your SSH keys. To use them, add ~/.ssh to ${key}.read.`,
    NO_GIT_LOGIN.test(text) &&
      `The sandbox hides git's logins. Add the file that has yours, such as ~/.gitconfig, ~/.git-credentials or ~/.netrc, to ${key}.read.`,
    // What refuses an agent is most likely its model's provider.
    ...(REFUSED_LOGIN.test(text) && confinement.network === 'host' && key === 'sandbox'
      ? await adviceOnLogin(rules, env, withheld)
      : []),
    START_UP.test(text) &&
      `The sandbox hides your shell's start-up files. To use one, such as ~/.profile, add it to ${key}.read.`,
    confinement.network === 'private' &&
      OFFLINE.test(text) &&
      'It has a loopback of its own, and no other network. Download what it needs in "setup", or give it "network: true".',
  ];
  return [...new Set(advice.filter((line) => typeof line === 'string'))].slice(0, MOST_ADVICE);
}

/** A hidden file reads as empty, and a withheld variable too, so the login merely looks wrong. */
async function adviceOnLogin(rules: Rule[], env: Environment, withheld: string[]): Promise<string[]> {
  const isHidden = async (path: string): Promise<boolean> => {
    const real = await realpath(path).catch(() => undefined);
    return !!real && !isVisible(ruleFor(rules, real).access);
  };
  const hidden: string[] = [];
  for (const path of new Set(packageSettingsOf(ALL_PACKAGE_MANAGERS, workerEnvironment(), env)))
    if (await isHidden(path)) hidden.push(shown(path));
  return [
    hidden.length > 0 &&
      `The sandbox hides ${hidden.join(', ')}. If the login is in such a file, add it to sandbox.read.`,
    withheld.length > 0 && 'Variables that hold secrets are withheld. If the login is in one, add it to sandbox.env.',
  ].filter((line) => typeof line === 'string');
}

const shown = (path: string): string => (isInside(path, homedir()) ? path.replace(homedir(), '~') : path);

async function adviceOnPath(rules: Rule[], path: string, line: string, key: string): Promise<string | undefined> {
  const real = await realpath(path).catch(() => undefined);
  const stats = real ? await stat(real).catch(() => undefined) : undefined;
  const rule = ruleFor(rules, real ?? path);
  if (rule.access === 'write' || rule.access === 'state') return undefined;
  // All that an empty folder can deny is a write.
  if (READ_ONLY.test(line) || (DENIED.test(line) && isEmptied(rule))) {
    const inFolder = !stats?.isDirectory() && !/mkdir|directory/i.test(line) && dirname(path) !== homedir();
    const mayBeRandom = !stats && dirname(path) === homedir() && key === 'sandbox';
    const orElse = mayBeRandom ? ' If that name changes with each run, start the line with HOME=$TMPDIR instead.' : '';
    return `The sandbox lets nothing be written there. To allow it, add ${shown(inFolder ? dirname(path) : path)} to ${key}.write.${orElse}`;
  }
  if (rule.access === 'read') return undefined;
  if (!stats) return rule.access === 'temporary' ? await adviceOnNewFile(rules, dirname(path), key) : undefined;
  if (stats.isSocket())
    return `The sandbox hides the host's sockets. To use this one, add ${shown(path)} to ${key}.write.`;
  const leadsOn = rules.some((inner) => isInside(inner.path, real ?? path) && inner.isFolder && inner !== rule);
  if (leadsOn || (real === rule.path && rule.access === 'temporary')) return undefined;
  return `The sandbox hides ${shown(path)}. To show it, add it to ${key}.read.`;
}

/** For a file that cannot be made, since the sandbox's temporary folder lacks the host's `folder`. */
async function adviceOnNewFile(rules: Rule[], folder: string, key: string): Promise<string | undefined> {
  const isOnHost = await stat(folder).catch(() => undefined);
  if (!isOnHost || rules.some(({ path }) => isInside(path, folder))) return undefined;
  return `The sandbox has a temporary folder of its own. To share ${folder}, add it to ${key}.write.`;
}
