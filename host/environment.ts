import { delimiter, isAbsolute } from 'node:path';

export type Environment = Record<string, string>;

/** These would point git at the repository of whatever started the worker, such as a hook. */
const GIT_LOCATION =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX|NAMESPACE)$/;

export function without(env: NodeJS.ProcessEnv, drop: (name: string, value: string) => boolean): Environment {
  return Object.fromEntries(
    Object.entries(env).filter((entry): entry is [string, string] => !drop(entry[0], entry[1] ?? '')),
  );
}

export function workerEnvironment(): Environment {
  return without(process.env, (name) => GIT_LOCATION.test(name));
}

const SEARCH_PATH = /^(PATH|NODE_PATH|PYTHONPATH|RUBYLIB|PERL5LIB|LD_LIBRARY_PATH|DYLD_\w+_PATH)$/;
const PRELOAD = /(^|[\s"])(-r|--require|--import|--(experimental.)?loader|--env.file)\b/;

/**
 * For a program that starts in a checkout with no sandbox around it. A relative or empty entry of a search path, or a
 * module that Node is told to load first, would have it run what an agent left there.
 */
export function withoutLocalCode(env: NodeJS.ProcessEnv): Environment {
  const absolute = (list: string): string => list.split(delimiter).filter(isAbsolute).join(delimiter);
  const narrowed = Object.entries(env).map(([name, value = '']) => [
    name,
    SEARCH_PATH.test(name) ? absolute(value) : value,
  ]);
  return without(
    Object.fromEntries(narrowed),
    (name, value) => (SEARCH_PATH.test(name) && !value) || (name === 'NODE_OPTIONS' && PRELOAD.test(value)),
  );
}
