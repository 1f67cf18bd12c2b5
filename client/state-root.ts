import { resolve } from 'node:path';
import envPaths from 'env-paths';

const paths = envPaths('lastword', { suffix: '' });

// On Linux `log` is the XDG state directory. Elsewhere it is a place that gets cleaned.
export const USUAL_STATE_ROOT = process.platform === 'linux' ? paths.log : paths.data;

/** The folder that holds this user's state directories. */
export function stateRoot(): string {
  return resolve(process.env.LASTWORD_STATE_DIR || USUAL_STATE_ROOT);
}
