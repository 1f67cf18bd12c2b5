import { lookForProject } from '../project/project.js';
import { localUser } from '../project/user.js';
import type { CommonOptions } from './options.js';

let local: Promise<string> | undefined;

/** Git is asked once. */
export async function whoAmI({ as, config }: CommonOptions): Promise<string> {
  if (as !== undefined) return as;
  local ??= localUser(lookForProject(config)?.dir ?? process.cwd());
  return await local;
}
