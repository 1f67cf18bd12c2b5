import type { LocalView } from '../activities/look-locally.js';
import { lookForProject } from '../project/project.js';
import type { CommonOptions } from './options.js';

/** Git's code is loaded only when there is something to ask it. */
export async function localViewOf({ config }: CommonOptions, fetch: boolean): Promise<LocalView | undefined> {
  return await (await import('../activities/look-locally.js')).LocalView.open(lookForProject(config), { fetch });
}
