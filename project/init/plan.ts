import { quote } from 'shell-quote';
import { LIMITS } from '../../contract/index.js';
import { type CiLine, ciChecks } from './ci.js';
import type { Steps } from './ecosystem.js';
import { ECOSYSTEMS } from './ecosystems.js';
import type { Folder } from './folder.js';
import { MAKEFILE, makeChecks } from './make.js';

export interface Plan {
  setup: string | null;
  format: string[];
  checks: string[];
  /** Other lines that may be checks, for the user to choose from. */
  hints: string[];
  /** Files of CI that are not valid, and so gave no hint. */
  unread: string[];
}

interface Part extends Steps {
  folder: Folder;
  tools?: RegExp;
}

export function planFor(root: Folder): Plan {
  const { ci, unread } = ciChecks(root);
  const projects = projectsIn(root, ci.map(({ run }) => run).join('\n'));
  const found = [...projects, ...takeMakeTargets(root, projects)];
  const own = found.flatMap(({ folder, checks }) => checks.map(({ run }) => within(folder.path, run)));
  const fromCi = ci.map((line) => asCheck(line, projects)).filter((line) => !own.some((run) => isSame(run, line)));
  // What CI runs may need services or keys, so it is taken only where nothing else was found.
  const [checks, hints] = own.length > 0 ? [own, fromCi] : [fromCi, []];

  const setups = projects
    .filter(({ setup }) => setup.length > 0)
    .map(({ folder: { path }, setup }) =>
      path === '.' ? setup.join(' && ') : `(${within(path, setup.join(' && '))})`,
    );
  return {
    setup:
      [...(root.has('.gitmodules') ? ['git submodule update --init --recursive'] : []), ...setups].join(' && ') || null,
    format: found.flatMap(({ folder, format = [] }) => format.map((run) => within(folder.path, run))),
    checks: checks.slice(0, LIMITS.checks),
    hints: [...checks.slice(LIMITS.checks), ...hints],
    unread,
  };
}

function projectsIn(root: Folder, ci: string): Part[] {
  return ECOSYSTEMS.flatMap(({ manifest, tools, steps, covers = () => true }) => {
    const parts: Part[] = [];
    for (const folder of root.projectsWith(manifest)) {
      if (parts.some((outer) => outer.folder.contains(folder) && covers(outer.folder, folder))) continue;
      const part = { folder, tools, ...steps(folder, ci) };
      // A project below the root with nothing to check is not worth installing for every commit.
      if (folder === root || part.checks.length > 0) parts.push(part);
    }
    return parts;
  });
}

/** A target that runs a project's tools is how its people check it, so it takes the place of the guess in `projects`. */
function takeMakeTargets(root: Folder, projects: Part[]): Part[] {
  const folders = root.projectsWith(MAKEFILE);
  const tops = folders.includes(root) && makeChecks(root).length > 0 ? [root] : folders;
  return tops.map((folder) => {
    const part: Part & { format: string[] } = { folder, setup: [], checks: [], format: [] };
    for (const { kind, run, recipe, fixes } of makeChecks(folder)) {
      const isBeside = (project: Part): boolean => project.folder.path === folder.path;
      const driven = projects.filter(
        (project) => project.tools?.test(recipe) && (isBeside(project) || recipe.includes(project.folder.path)),
      );
      for (const project of driven) project.checks = project.checks.filter((check) => check.kind !== kind);
      const line = `${projects.find((project) => isBeside(project) && project.prefix)?.prefix ?? ''}${run}`;
      part.checks.push({ kind, run: line });
      if (fixes && kind === 'lint') part.format.push(line);
    }
    return part;
  });
}

function asCheck({ run, dir }: CiLine, projects: Part[]): string {
  const { prefix = '' } = projects.find(({ folder, tools }) => folder.path === dir && tools?.test(run)) ?? {};
  return within(dir, run.startsWith(prefix) ? run : `${prefix}${run}`);
}

function isSame(a: string, b: string): boolean {
  const core = (line: string): string =>
    line.replace(/\. \.venv\/bin\/activate && |\.venv\/bin\/|python -m |\brun /g, '');
  return core(a) === core(b);
}

function within(dir: string, run: string): string {
  return dir === '.' ? run : `cd ${quote([dir.replace(/^-/, './-')])} && ${run}`;
}
