import { quote } from 'shell-quote';
import { entriesOf } from '../../../host/git/git.js';
import type { Store } from '../../../host/git/store.js';
import type { Setting } from './git-settings.js';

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

/** The settings that have each start in `dir`, and take that for its working tree. An empty one is turned off. */
export function startingIn(dir: string, filters: UserFilter[]): Setting[] {
  return filters.map(({ key, command }) => {
    // Git fills in `%f`, but not for a process.
    const folder = quote([key.endsWith('.process') ? dir : dir.replaceAll('%', '%%')]);
    return [key, command && `cd ${folder} || exit; export GIT_WORK_TREE="$PWD"; ${command}`];
  });
}
