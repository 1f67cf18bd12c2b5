import type { Environment } from '../environment.js';

/** The forge's copy of a repository. */
export interface Remote {
  /** The repository's own name for it, if it has one. */
  name: string | null;
  url: string;
  /** Git's settings for reaching it. They may hold a token. */
  config: Record<string, string>;
}

/**
 * Where a local repository keeps a branch of the forge's. Not with the user's remote-tracking branches: moving those
 * behind their back would defeat their `push --force-with-lease`.
 */
export const remoteRef = (branch: string): string => `refs/lastword-remote/heads/${branch}`;

/** As variables, since anyone on the machine can read a command's arguments. They go after the user's own. */
export function configVariables({ config }: Pick<Remote, 'config'>, env = process.env): Environment {
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const settings = Object.entries(config);
  const pairs = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...Object.fromEntries(pairs), GIT_CONFIG_COUNT: String(first + settings.length) };
}
