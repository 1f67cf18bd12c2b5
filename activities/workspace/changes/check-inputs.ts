import { posix } from 'node:path';
import picomatch from 'picomatch';
import { entriesOf } from '../../../host/git/git.js';
import type { Store } from '../../../host/git/store.js';
import { memoryOf } from '../../../host/memory.js';
import { readTexts } from './blobs.js';
import { packageScriptsOf } from './tool-settings.js';

const PACKAGE_MANAGER = /^(npm|yarn|pnpm|bun|composer|turbo|lerna|nx|--run)$/;
const ALL_PACKAGES = /^(--workspaces?|workspaces?|-w|-ws|-r|--recursive|--filter|turbo|lerna|nx)$/;
const CHANGES_FOLDER = /^(cd|pushd|-C|--prefix|--dir|--directory|--cwd)$/;
const RUNS_NEXT_WORD = /^((ba|z|da)?sh|source|\.|node|tsx|ts-node|python[\d.]*|ruby|perl)$/;
const IS_SCRIPT = /\.(sh|bash|mk)$|(^|\/)(scripts?|bin|tools|\.?ci)\//;
const ON_INSTALL = /^((pre|post)?install|prepare)$/;
const DATA = /\.(json|ya?ml|toml|ini|cfg|conf)$/;
const MAX_DEPTH = 8;
const MAX_FOLDERS = 20;

/** What the shell lines of a task lead to. It is read from their words, so it errs towards too much. */
export class CheckInputs {
  /** Paths that are named. Most are no file at all. */
  readonly paths = new Set<string>();
  /** Those that are run, or that say what to run. */
  readonly programs = new Set<string>();
  readonly words = new Set<string>();
  readonly folders = new Set(['.']);

  /** Whether a package script of this name is run. */
  readonly runs = (script: string): boolean => {
    if (this.words.has(script) || this.words.has(script.replace(/^(pre|post)/, ''))) return true;
    if (ON_INSTALL.test(script)) return ['install', 'ci', 'i', 'yarn'].some((word) => this.words.has(word));
    // npm-run-all and the like take patterns, such as `test:*`.
    return [...this.words].some((word) => /^[\w:-]+:\*+$/.test(word) && picomatch.isMatch(script, word));
  };

  /** `takes` picks among the words that are only arguments. A Makefile names every source, and those are the work itself. */
  read(text: string, dir: string, takes: (word: string) => boolean): void {
    const code = text.replace(/^\s*#.*/gm, '');
    // A quoted path may have spaces in it.
    const quoted = [...code.matchAll(/(["'])([\w./ -]+)\1/g)].map(([, , inside = '']) => inside);
    const dirs = new Set([dir]);
    let previous = '';
    for (const written of [...(code.match(/[^\s"'`;&|()<>=]+/g) ?? []), '', ...quoted]) {
      const word = written.replace(/^@|^(\$\{?\w+\}?)?\//, '');
      const isRun = RUNS_NEXT_WORD.test(previous) || /^\.\/[^.]+$/.test(word) || IS_SCRIPT.test(word);
      const paths = [...dirs].map((from) => posix.join(from, word)).filter((path) => !path.startsWith('..'));
      this.words.add(word);
      for (const path of paths) {
        if (isRun) this.programs.add(path);
        if (isRun || takes(word)) this.paths.add(path);
        if (CHANGES_FOLDER.test(previous) && dirs.size < MAX_FOLDERS) dirs.add(path);
      }
      previous = word;
    }
    for (const folder of dirs) this.folders.add(folder);
  }

  says(pattern: RegExp): boolean {
    return [...this.words].some((word) => pattern.test(word));
  }
}

const known = memoryOf<CheckInputs>(50);

/** Follows `lines` through the base's package scripts, Makefiles and shell scripts. An edit of any of those is itself told. */
export function checkInputsOf(store: Store, tree: string, lines: string[]): Promise<CheckInputs> {
  return known(JSON.stringify([tree, lines]), () => follow(store, tree, lines));
}

async function follow(store: Store, tree: string, lines: string[]): Promise<CheckInputs> {
  const inputs = new CheckInputs();
  for (const line of lines) inputs.read(line, '.', () => true);
  const asked = new Set<string>();
  const texts = new Map<string, string>();
  let packages: string[] | undefined;

  for (let depth = 0, seen = -1; depth < MAX_DEPTH && seen < inputs.words.size; depth++) {
    seen = inputs.words.size;
    const inEachFolder = (name: string): string[] => [...inputs.folders].map((folder) => posix.join(folder, name));
    const usesPackages = inputs.says(PACKAGE_MANAGER);
    if (usesPackages && inputs.says(ALL_PACKAGES)) packages ??= await packagesIn(store, tree);
    const wanted = [
      ...(usesPackages ? [...inEachFolder('package.json'), ...(packages ?? [])] : []),
      ...(inputs.words.has('make') ? ['Makefile', 'makefile', 'GNUmakefile'].flatMap(inEachFolder) : []),
      ...[...inputs.programs].filter((path) => /(^|\/)[^./]+(\.(sh|bash|mk))?$/.test(path)),
    ].filter((path) => !asked.has(path));
    for (const path of wanted) asked.add(path);
    const found = await readTexts(
      store,
      wanted.map((path) => `${tree}:${path}`),
    );
    for (const [name, text] of found) texts.set(name.slice(tree.length + 1), text);
    for (const [path, text] of texts) readFile(inputs, path, text);
  }
  return inputs;
}

function readFile(inputs: CheckInputs, path: string, text: string): void {
  const dir = posix.dirname(path);
  const isNoSource = (word: string): boolean => !/^(\.\/)?(src|lib|app)\//.test(word);
  if (posix.basename(path) === 'package.json') {
    for (const [name, script] of Object.entries(packageScriptsOf(text)))
      if (inputs.runs(name)) inputs.read(String(script), dir, isNoSource);
    return;
  }
  // A script may work from its own folder, or from where it was called.
  for (const from of new Set([dir, '.'])) inputs.read(text, from, (word) => DATA.test(word));
}

async function packagesIn(store: Store, tree: string): Promise<string[]> {
  const paths = entriesOf(await store.git(['ls-tree', '-r', '-z', '--name-only', '--full-tree', tree]));
  return paths.filter((path) => path.endsWith('/package.json') && !path.includes('node_modules/'));
}
