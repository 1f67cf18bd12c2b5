import envPaths from 'env-paths';
import { USUAL_STATE_ROOT } from '../client/state-root.js';

const paths = envPaths('lastword', { suffix: '' });

export const userDirs = {
  cache: paths.cache,
  config: paths.config,
  state: USUAL_STATE_ROOT,
};
