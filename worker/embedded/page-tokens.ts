import { watchSettings } from '../../project/config/source.js';
import { tokenDigestsOf, type WebSettings } from '../../project/config/web.js';
import type { Project } from '../../project/project.js';

/** Each call gives the digests of `web.tokens`, unless the configuration is as it was at the call before. */
export function followTokens(project: Project): () => Record<string, string> | undefined {
  const source = watchSettings(project);
  let last: WebSettings | undefined;
  return () => {
    const { web } = source().settings;
    if (web === last) return undefined;
    last = web;
    for (const message of web.problems.filter((problem) => problem.startsWith('web.tokens.')))
      console.error(JSON.stringify({ time: new Date(), level: 'error', message }));
    return tokenDigestsOf(web);
  };
}
