import envPaths from 'env-paths';

const paths = envPaths('lastword', { suffix: '' });

export const userDirs = {
  cache: paths.cache,
  config: paths.config,
  // On Linux `log` is the XDG state directory. Elsewhere it is a place that gets cleaned.
  state: process.platform === 'linux' ? paths.log : paths.data,
};
