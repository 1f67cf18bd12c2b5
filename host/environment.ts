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
