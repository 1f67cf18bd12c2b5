import type { ForgeSettings } from '../../project/forge/settings.js';
import type { Job, Settings } from '../../project/settings.js';
import { Api, Session } from './api.js';
import type { Forge } from './forge.js';
import { Gitea } from './gitea.js';
import { GitHub, gitHubApi } from './github.js';

const sessions = new WeakMap<ForgeSettings, Session>();

export function forgeSettings({ forge }: Settings): ForgeSettings {
  if (!forge) throw new Error('forge: is not in the configuration. See docs/pull-requests.md');
  return forge;
}

export async function openForge({ settings, signal }: Pick<Job, 'settings' | 'signal'>): Promise<Forge> {
  const forge = forgeSettings(settings);
  if (!forge.token) throw new Error('forge.token: names a variable that is not set');
  const location = await forge.locate();
  const session = sessions.getOrInsertComputed(forge, () => new Session());
  const api = (root: string): Api => new Api(root, forge.token, session, signal);
  return location.type === 'github'
    ? new GitHub(api(gitHubApi(location.url)), location)
    : new Gitea(api(`${location.url}/api/v1`), location);
}
