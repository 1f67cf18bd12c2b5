import { durationMs, sameUser } from '../../contract/index.js';
import type { Remote } from '../../host/git/remote.js';
import type { RepositoryLocation } from '../../host/git/repository.js';
import { addressOf, type ForgeAddress, type GitRemote, remotesOf, typeOf } from './remotes.js';
import type { ForgeConfig, ForgeType } from './schema.js';

export interface ForgeSettings {
  token: string;
  people: Record<string, string>;
  label: string | null;
  pollMs: number;
  ciGraceMs: number;
  ciTimeoutMs: number;
  /** These two fill in what the configuration leaves to the remote, or throw an error that names the key to add. */
  locate(): Promise<ForgeLocation>;
  remote(): Promise<Remote>;
}

export interface ForgeLocation extends ForgeAddress {
  type: ForgeType;
}

/** Both forges take a token as the password of any user. */
export const basicLogin = (token: string): string => Buffer.from(`x-access-token:${token}`).toString('base64');

export function resolveForge(config: ForgeConfig, token: string, repo: RepositoryLocation): ForgeSettings {
  const find = keptOnceFound(() => findRemote(config, repo));
  return {
    token,
    people: config.people,
    label: config.label ?? null,
    pollMs: durationMs(config.pollEvery),
    ciGraceMs: durationMs(config.ciGrace),
    ciTimeoutMs: durationMs(config.ciTimeout),
    locate: keptOnceFound(async () => {
      const { address } = await find();
      const type = config.type ?? (await typeOf(address.url));
      if (!type) throw new Error(`forge.type: ${address.url} did not answer as GitHub or Gitea. Say which it is`);
      return { ...address, type };
    }),
    async remote() {
      const { address, remote } = await find();
      const isForge = URL.canParse(remote.url) && new URL(remote.url).origin === new URL(address.url).origin;
      const takesToken = isForge && !!token && !new URL(remote.url).password;
      const header = `Authorization: Basic ${basicLogin(token)}`;
      return { ...remote, config: takesToken ? { [`http.${address.url}/.extraHeader`]: header } : {} };
    },
  };
}

function keptOnceFound<T>(find: () => Promise<T>): () => Promise<T> {
  let found: T | undefined;
  return async () => {
    found ??= await find();
    return found;
  };
}

async function findRemote(
  config: ForgeConfig,
  { kind, location }: RepositoryLocation,
): Promise<{ address: ForgeAddress; remote: GitRemote }> {
  const remotes = kind === 'url' ? [{ name: null, url: location }] : await remotesOf(location);
  const names = (remote: GitRemote): boolean => {
    const address = addressOf(remote.url);
    return !!address && (!config.repo || address.repo.toLowerCase() === config.repo.toLowerCase());
  };
  const isOnHost = (remote: GitRemote): boolean =>
    !!config.url && new URL(addressOf(remote.url)?.url ?? '').hostname === new URL(config.url).hostname;
  const named = remotes.filter(names);
  const remote = named.find(isOnHost) ?? named[0] ?? remotes.find(({ url }) => kind === 'url' || !addressOf(url));
  const guess = addressOf((remote ?? remotes[0])?.url ?? '');
  const url = config.url ?? guess?.url ?? (config.type === 'github' ? 'https://github.com' : undefined);
  const repo = config.repo ?? guess?.repo;
  if (!url || !repo)
    throw new Error(`forge.${url ? 'repo' : 'url'}: is required, since no remote of the repository tells it`);
  return { address: { url, repo }, remote: remote ?? { name: null, url: `${url}/${repo}.git` } };
}

export function loginOf({ people }: Pick<ForgeSettings, 'people'>, userId: string): string {
  return Object.entries(people).find(([id]) => sameUser(id, userId))?.[1] ?? userId;
}

/** Whom a login stands for: one of `likely` if it can, since a person may have several ids. */
export function userOf(forge: Pick<ForgeSettings, 'people'>, login: string, likely: readonly string[] = []): string {
  const ids = [...likely, ...Object.keys(forge.people), login];
  // Where `people` gives the id `lead` another login, whoever has the login `lead` must not pass for that person.
  return ids.find((id) => sameUser(loginOf(forge, id), login)) ?? `${login} (on the forge)`;
}
