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
const TRANSCRYPT = /^"\$\(git .*\)"\/(crypt\/clean|transcrypt clean) /;

/** The setting that has it start in `dir`, and take that for its working tree. An empty one stays turned off. */
export function startingIn(dir: string, { key, command }: UserFilter, gitDir?: string): Setting {
  // Git fills in `%f`, but not for a process.
  const word = (path: string): string => quote([key.endsWith('.process') ? path : path.replaceAll('%', '%%')]);
  const variables = ['GIT_WORK_TREE="$PWD"', ...(gitDir ? [`GIT_DIR=${word(gitDir)}`] : [])];
  return [key, command && `cd ${word(dir)} || exit; export ${variables.join(' ')}; ${command}`];
}

/** As the user's own git runs it, with their copy of any script, and the keys and settings of their git folder. */
export function forTheEngine({ home, commonDir }: Store, filter: UserFilter): Setting {
  return startingIn(TRANSCRYPT.test(filter.command) ? '.' : home, filter, commonDir);
}

/** Git forbids opening `%f`. One that does so anyway would find the user's file of that name, or none. */
export const mayMisread = ({ command }: UserFilter): boolean => command.includes('%f') && !TRANSCRYPT.test(command);
