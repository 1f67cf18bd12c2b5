import { addressOf, remotesOf, typeOf } from '../forge/remotes.js';
import type { ForgeLocation } from '../forge/settings.js';

export const TOKEN_VARIABLE = 'FORGE_TOKEN';

/** `isOn` only if its token is there: no worker starts without it, and nothing is pushed unless someone means it to be. */
export type FoundForge = ForgeLocation & { isOn: boolean };

export async function findForge(root: string): Promise<FoundForge | null> {
  const address = (await remotesOf(root)).map(({ url }) => addressOf(url)).find(Boolean);
  const type = address && (await typeOf(address.url));
  return address && type ? { type, ...address, isOn: !!process.env[TOKEN_VARIABLE]?.trim() } : null;
}

export function forgeLines({ type, url, repo, isOn }: FoundForge): string[] {
  const lines = [
    'forge:',
    `  type: ${type}`,
    `  url: ${url}`,
    `  repo: ${repo}`,
    `  token: "\${${TOKEN_VARIABLE}}"`,
    '  # people: { you@example.com: your-login }',
    '  # label: lastword',
  ];
  return [
    '',
    '# Each task opens a pull request, and a review there decides it.',
    ...lines.map((line) => (isOn ? line : `# ${line}`)),
  ];
}
