import { statSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { entriesOf } from '../../../host/git/git.js';
import type { Setting } from '../../../host/git/settings.js';
import type { Store } from '../../../host/git/store.js';

// Git starts a filter in the working tree, and any `.gitattributes` can ask for one that the user has set up. A filter
// such as `python -m nbstripout` or `sh scripts/clean.sh` would then run an agent's file, outside the sandbox.

export interface UserFilter {
  key: string;
  command: string;
  /** It is set for all of the user's repositories, and so for an agent's too. */
  isGlobal: boolean;
}

/** The commands that git would run as filters for `gitDir`, but for Git LFS's, which runs nothing from a checkout. */
export async function userFiltersOf(store: Store, gitDir: string): Promise<UserFilter[]> {
  const args = ['config', '-z', '--show-scope', '--get-regexp', '^filter\\..*\\.(clean|smudge|process)$'];
  const fields = entriesOf((await store.run(args, { env: { GIT_DIR: gitDir }, allow: [1] })).stdout);
  return fields.flatMap((field, index) => {
    const [key = '', command = ''] = field.split(/\n(.*)/s);
    const isGlobal = ['global', 'system'].includes(fields[index - 1] ?? '');
    return index % 2 === 1 && !key.startsWith('filter.lfs.') ? { key, command, isGlobal } : [];
  });
}

/** It opens the file itself, and runs nothing but its own script in the git folder. */
const TRANSCRYPT = /\/(crypt\/clean|transcrypt clean) /;

/** Git fills in `%f`, but not for a process. */
const word = (key: string, path: string): string =>
  quote([key.endsWith('.process') ? path : path.replaceAll('%', '%%')]);

/** The setting that has it start in `dir`, and take that for its working tree. An empty one stays turned off. */
export function startingIn(dir: string, { key, command }: UserFilter): Setting {
  return [key, command && `cd ${word(key, dir)} || exit; export GIT_WORK_TREE="$PWD"; ${command}`];
}

/** It starts in the user's working tree, with their copy of any script. */
export function forTheEngine({ home, commonDir }: Store, filter: UserFilter): Setting {
  const { key, command } = filter;
  if (TRANSCRYPT.test(command)) return [key, command];
  if (!command.includes('%f')) return startingIn(home, filter);

  // Git forbids opening `%f`. One that does so must find nothing, and not the user's file of that name.
  const withScripts = command.replace(/(?<![^\s;&|(])[\w.-]*[./][\w./-]+(?![^\s;&|)])/g, (name) =>
    statSync(join(home, name), { throwIfNoEntry: false })?.isFile() ? word(key, join(home, name)) : name,
  );
  const empty = `empty=$(mktemp -d ${word(key, commonDir)}/lastword-XXXXXX) && cd "$empty" || exit`;
  return [key, `${empty}; trap 'rm -rf "$empty"' EXIT; export GIT_WORK_TREE=${word(key, home)}; ${withScripts}`];
}
