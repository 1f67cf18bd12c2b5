import { type Environment, without } from '../../host/environment.js';

// The worker has the variables of a person's shell. With some of them, a check passes that fails on a fresh clone.

/** `npm run` and `npx` hand on the user's settings, such as `ignore-scripts`, and facts about another package. */
const FROM_NPM = /^(npm_|INIT_CWD$)/;
/** But these say how packages are reached. */
const REACHES_PACKAGES =
  /^npm_config_(.*(registry|proxy|mirror|dist_?url|_auth.*)|ca|cafile|strict.ssl|(user|global)config|\/\/.*)$/;

/** Whether it lends a project the packages or the environment of another. Nix's and Guix's are its toolchain. */
export function lendsPackages(name: string, value: string): boolean {
  const isToolchain = value.split(':').every((path) => /^\/(nix|gnu)\/store\//.test(path));
  return /^(NODE_PATH|PYTHONPATH|VIRTUAL_ENV|(POETRY|PIPENV)_ACTIVE)$/.test(name) && !isToolchain;
}

/** For every run. With `CDPATH`, `cd api` may enter another project. */
export function withoutShellHabits(env: Environment): Environment {
  const isFromNpm = (name: string): boolean =>
    'npm_execpath' in env && FROM_NPM.test(name) && !REACHES_PACKAGES.test(name);
  return without(env, (name) => name === 'CDPATH' || isFromNpm(name));
}

/** Git refuses to start if one of the settings that `GIT_CONFIG_COUNT` counts has been withheld. */
export function withWholeGitSettings(env: Environment): Environment {
  const whole = Object.keys(env)
    .flatMap((name) => /^GIT_CONFIG_KEY_(\d+)$/.exec(name)?.[1] ?? [])
    .map(Number)
    .filter((number) => number < Number(env.GIT_CONFIG_COUNT) && `GIT_CONFIG_VALUE_${number}` in env)
    .sort((a, b) => a - b);
  const renumbered = whole.flatMap((number, index) =>
    ['KEY', 'VALUE'].map((part) => [`GIT_CONFIG_${part}_${index}`, env[`GIT_CONFIG_${part}_${number}`]]),
  );
  return {
    ...without(env, (name) => /^GIT_CONFIG_(COUNT|(KEY|VALUE)_\d+)$/.test(name)),
    ...(whole.length > 0 && { ...Object.fromEntries(renumbered), GIT_CONFIG_COUNT: String(whole.length) }),
  };
}
