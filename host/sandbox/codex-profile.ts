import { readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../environment.js';
import { isInside } from '../paths.js';
import { viewFor } from '../process/errands.js';
import { isVisible, type Rule, ruleFor } from './access.js';
import type { Confinement } from './confinement.js';

type Entry = [path: string, access: 'read' | 'write' | 'deny'];

/** Codex makes these itself. */
const ITS_OWN = ['/proc', '/dev'];

/**
 * The arguments that give Codex's commands this confinement, as a permission profile. Codex cannot
 * show a path inside one that it denies. So such a folder is not denied but left out, by listing
 * all that lies beside the way to it.
 */
export async function codexProfile(confinement: Confinement, codex: string, env: Environment): Promise<string[]> {
  // Each command starts as Codex itself.
  const scripts = [...confinement.scripts, codex];
  const { rules } = await viewFor({ ...confinement, scripts }, env);
  const shown = rules.filter(({ access }) => isVisible(access));
  const hidden = rules.filter(({ access }) => !isVisible(access));
  const leftOut = hidden.filter(({ path }) => shown.some((rule) => isInside(rule.path, path)));

  async function around(path: string, access: Entry[1]): Promise<Entry[]> {
    if (!leftOut.some((rule) => isInside(rule.path, path) && rule.path !== path)) return [[path, access]];
    const entries = await readdir(path, { withFileTypes: true }).catch(() => []);
    const inner = await Promise.all(
      entries.map((entry) => beside(join(path, entry.name), entry.isSymbolicLink(), access)),
    );
    return inner.flat();
  }
  async function beside(path: string, isLink: boolean, access: Entry[1]): Promise<Entry[]> {
    if (ITS_OWN.includes(path) || rules.some((rule) => rule.path === path)) return [];
    if (!isLink) return await around(path, access);
    // Codex shows what a link leads to, so that must be plain to see already.
    const real = await realpath(path).catch(() => undefined);
    const isPlain = real && isVisible(ruleFor(rules, real).access) && !hidden.some((rule) => isInside(rule.path, real));
    return isPlain ? [[path, 'read']] : [];
  }

  const accessOf = ({ access }: Rule): Entry[1] => (access === 'write' ? 'write' : 'read');
  const listed = (await Promise.all(shown.map((rule) => around(rule.path, accessOf(rule))))).flat();
  const denied = hidden.filter(
    ({ path }) => listed.some(([folder]) => isInside(path, folder)) && !leftOut.some((rule) => rule.path === path),
  );
  const entries: Entry[] = [[':minimal', 'read'], ...listed, ...denied.map(({ path }): Entry => [path, 'deny'])];
  const filesystem = entries.map(([path, access]) => `${JSON.stringify(path)}="${access}"`).join(',');
  const profile = `{filesystem={${filesystem}},network={enabled=${confinement.network === 'host'}}}`;
  return ['-c', 'default_permissions="lastword"', '-c', `permissions.lastword=${profile}`];
}
