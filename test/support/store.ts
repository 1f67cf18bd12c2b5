import { openStore } from '../../dist/host/git/store.js';
import { scratch } from './repository.ts';

/** The engine's view of a repository, as a path or as a remote. */
export function storeOf({ dir }, { kind = 'path', stateDir = scratch(), signal = new AbortController().signal } = {}) {
  const location = kind === 'url' ? `file://${dir}` : dir;
  return openStore({ repo: { kind, location }, stateDir }, { signal, report: () => {} });
}
