import { accessSync, constants, existsSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Environment } from '../environment.js';
import { linkedWorktrees, mainWorktree, worktreeAround } from '../git/layout.js';
import { isInside } from '../paths.js';
import { type Access, isVisible, type Rule, ruleFor, type View } from './access.js';
import type { Confinement } from './confinement.js';
import { ALL_PACKAGE_MANAGERS } from './package-managers.js';
import { homeIn, hostSockets, packageSettingsOf, placesFor, type Starter } from './places.js';

interface Run {
  confinement: Confinement;
  env: Environment;
  starter: Starter;
}

/** It takes some hundred looks at the disk, so ask through `viewFor`, which has the spawner work it out. */
export function viewOf({ confinement, env, starter }: Run): View {
  const { own, added } = confinement;
  const scripts = confinement.scripts.flatMap(withPackages);
  const places = placesFor(env, starter);
  const packageSettings = packageSettingsOf(ALL_PACKAGE_MANAGERS, starter.env, env);
  const temporary = existing(places.temporary, 'temporary');
  const secrets = [
    ...existing(places.credentials, 'credential').filter(needsHiding),
    ...existing(hostSockets(), 'socket'),
    ...existing(packageSettings, 'settings'),
    ...existing(packageSettingsOf(confinement.packageManagers, starter.env, env), 'read'),
    ...existing([...places.startUp, ...confinement.emptied], 'settings'),
  ];
  const state = existing(confinement.stateDirs, 'state');
  const trees = existing(
    [...confinement.workingTrees, ...confinement.repositories.flatMap((dir) => treesAround(dir, homeIn(starter.env)))],
    'working tree',
  );
  const outside = (rules: Rule[]) => (rule: Rule) => !rules.some(({ path }) => isInside(rule.path, path));

  const tools = [...places.tools, ...confinement.nearby, ...scripts.map(dirname)];
  const readable = [...added.read, ...scripts];
  // Where two rules have the same path, the later one counts.
  const rules = arrange([
    ...existing(tools, 'read').filter(outside([...secrets, ...trees, ...state])),
    ...temporary,
    ...secrets,
    ...[...existing(readable, 'read'), ...existing(added.write, 'write')].filter(outside(state)),
    ...trees,
    ...state,
    ...existing(own.read, 'read'),
    ...existing(own.write, 'write'),
  ]);
  const wanted = [...tools, ...readable, ...added.write, ...own.read, ...own.write, ...packageSettings];
  const links = new Map(wanted.flatMap(linksOnTheWayTo).map((link) => [link.path, link]));
  return { rules, links: [...links.values()].filter(({ path }) => !isVisible(ruleFor(rules, path).access)) };
}

/** Sorts the rules, and drops those that change nothing. Each one that stays costs a mount. */
function arrange(given: Rule[]): Rule[] {
  const byPath = new Map(given.map((rule) => [rule.path, rule]));
  const root = byPath.get('/')?.access === 'write' ? 'write' : 'read';
  const rules: Rule[] = [{ path: '/', isFolder: true, access: root }];
  byPath.delete('/');
  for (const rule of [...byPath.values()].sort((a, b) => a.path.length - b.path.length)) {
    const around = ruleFor(rules, rule.path).access;
    if (isVisible(rule.access) !== isVisible(around) || (rule.access === 'write' && around === 'read'))
      rules.push(rule);
  }
  return rules;
}

function treesAround(dir: string, home: string): string[] {
  const here = attempt(() => worktreeAround(dir));
  if (!here) return [];
  const trees = [here, mainWorktree(here) ?? here, ...linkedWorktrees(here)].map(({ root }) => root);
  // A home folder that is under git holds the toolchains too.
  return [here.commonDir, ...trees.filter((root) => !isInside(home, root))];
}

/** A program that npm installed needs the packages around it. A folder is no program. */
function withPackages(script: string): string[] {
  if (!attempt(() => statSync(script).isFile())) return [];
  return [script, ...(/^.*?\/node_modules(?=\/)/.exec(realpathSync.native(script)) ?? [])];
}

function existing(paths: string[], access: Access): Rule[] {
  return [...new Set(paths)].flatMap((path) => {
    const stats = attempt(() => statSync(path, { throwIfNoEntry: false }));
    // A variable such as KUBECONFIG may be set to /dev/null.
    if (!stats || (stats.isCharacterDevice() && !isVisible(access))) return [];
    const real = attempt(() => realpathSync.native(path));
    if (!real) return [];
    const closed = isVisible(access) ? undefined : closedFolderAround(real);
    return { path: closed ?? real, isFolder: !!closed || stats.isDirectory(), access };
  });
}

/** What only others may open, such as /etc/shadow, is closed already. An owner could change a file's mode. */
function needsHiding({ path }: Rule): boolean {
  const may = (mode: number): boolean => !!attempt(() => accessSync(path, mode) ?? true);
  const isMine = attempt(() => statSync(path).uid) === process.getuid?.();
  return isMine || [constants.R_OK, constants.W_OK, constants.X_OK].some(may);
}

/** Root sees into other users' private folders, and bubblewrap does not, so it can only hide such a folder whole. */
function closedFolderAround(path: string): string | undefined {
  const folder = dirname(path);
  if (process.getuid?.() !== 0 || folder === path) return undefined;
  const stats = attempt(() => statSync(folder));
  const search = stats && process.getgroups?.().includes(stats.gid) ? constants.S_IXGRP : constants.S_IXOTH;
  return closedFolderAround(folder) ?? (stats && stats.uid !== 0 && !(stats.mode & search) ? folder : undefined);
}

function linksOnTheWayTo(path: string): View['links'] {
  const real = existsSync(path) && attempt(() => realpathSync.native(path));
  if (!real || real === path || dirname(path) === path) return [];
  const above = linksOnTheWayTo(dirname(path));
  const folder = realpathSync.native(dirname(path));
  const target = attempt(() => readlinkSync(path));
  if (target === undefined) return above;
  return [...above, { path: join(folder, basename(path)), target }, ...linksOnTheWayTo(resolve(folder, target))];
}

/** What this user cannot look at, a run cannot either. */
function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
