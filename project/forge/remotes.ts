import { runGit } from '../../host/git/git.js';
import { fetchOutward } from '../../host/http.js';
import type { ForgeType } from './schema.js';

// What a repository's remotes say of its forge.

export interface GitRemote {
  /** Null for a repository that is given by its URL. */
  name: string | null;
  url: string;
}

export interface ForgeAddress {
  url: string;
  repo: string;
}

const ASK_MS = 3000;

/** `origin` first. */
export async function remotesOf(path: string): Promise<GitRemote[]> {
  const { stdout } = await runGit(['remote', '--verbose'], { cwd: path, allow: [128] });
  return [...stdout.matchAll(/^(\S+)\t(.*) \(fetch\)/gm)]
    .map(([, name = '', url = '']) => ({ name, url }))
    .sort((a, b) => Number(b.name === 'origin') - Number(a.name === 'origin'));
}

/** Undefined for a remote that is on no forge, such as a folder. */
export function addressOf(gitUrl: string): ForgeAddress | undefined {
  const full = gitUrl.includes('://') ? gitUrl : gitUrl.replace(/^([^/:]+):\/?/, 'ssh://$1/');
  if (!/^(https?|ssh|git):\/\//i.test(full) || !URL.canParse(full)) return undefined;
  const { protocol, origin, hostname, pathname } = new URL(full);
  const [, folder, repo] = /^(.*)\/([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(pathname) ?? [];
  const url = protocol.startsWith('http') ? `${origin}${folder}` : `https://${hostname.toLowerCase()}`;
  return repo ? { url: url.replace(/\/\/(ssh|www)\.github\.com$/, '//github.com'), repo } : undefined;
}

/** By the host's name or else by asking it, with no token. */
export async function typeOf(url: string): Promise<ForgeType | undefined> {
  const { hostname } = new URL(url);
  if (/^github\.|\.ghe\.com$/.test(hostname)) return 'github';
  if (/^gitea\./.test(hostname)) return 'gitea';
  if (/^(gitlab|bitbucket)\./.test(hostname)) return undefined;
  const ask = async (path: string): Promise<{ text: string; isGitHub: boolean }> => {
    const response = await fetchOutward(`${url}${path}`, { signal: AbortSignal.timeout(ASK_MS), redirect: 'manual' });
    return { text: await response.text(), isGitHub: response.headers.has('x-github-request-id') };
  };
  const [gitea, github] = await Promise.allSettled([ask('/api/v1/version'), ask('/api/v3/meta')]);
  if (github.status === 'fulfilled' && github.value.isGitHub) return 'github';
  // One that wants a login for everything says so.
  const isGitea = gitea.status === 'fulfilled' && /^\{"version":|Only signed in user/.test(gitea.value.text);
  return isGitea ? 'gitea' : undefined;
}
