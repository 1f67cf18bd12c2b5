import { parse } from 'yaml';
import type { Folder } from './folder.js';

const CI_FILE =
  /^(\.(github|gitea|forgejo)\/workflows\/[^/]+|\.gitlab-ci|\.circleci\/config|\.travis|azure-pipelines|bitbucket-pipelines)\.ya?ml$/;
const IS_CHECK =
  /(?<![a-z])((py|c|vi|unit)?tests?|(es)?lint|(shell|type)?check|verify|vet|clippy|fmt|ruff|mypy|tsc|jest|tox|rspec|ci)\b/;
/** Lines that install or publish, that are one part of a longer script, or that only their CI can fill in. */
const IS_NO_CHECK =
  /\b(install|publish|deploy|release|upload|push|sudo|docker|curl|wget|npm ci|sync)\b|^(echo|export|cd|if|for|test|git|mkdir|chmod|cp|mv|rm|cat|-|#)|[$<]|\\$|^\w+=\S*$/;

export interface CiLine {
  run: string;
  /** The folder that it runs in. */
  dir: string;
}

/** The lines of the repository's own CI that look like checks. `unread` names its files that are not valid. */
export function ciChecks(root: Folder): { ci: CiLine[]; unread: string[] } {
  const unread: string[] = [];
  const lines = root.matching(CI_FILE).flatMap((file) => {
    try {
      const workflow = parse(root.text(file), { logLevel: 'error', merge: true });
      const judgesChanges = /push|pull_request|workflow_call/.test(JSON.stringify(workflow?.on ?? 'push'));
      return judgesChanges ? linesIn(workflow, '.') : [];
    } catch {
      unread.push(file);
      return [];
    }
  });
  const checks = lines.filter(({ run }) => IS_CHECK.test(run) && !IS_NO_CHECK.test(run));
  return { ci: [...new Map(checks.map((line) => [`${line.dir} ${line.run}`, line])).values()], unread };
}

interface CiNode {
  'working-directory'?: string;
  defaults?: { run?: CiNode };
}

function linesIn(node: unknown, outerDir: string, key = ''): CiLine[] {
  if (typeof node === 'string') {
    const isScript = ['run', 'script', 'command'].includes(key) && !outerDir.includes('$');
    const lines = isScript ? node.replace(/ *\\\n */g, ' ').split('\n') : [];
    return lines.map((line) => ({ run: line.trim(), dir: outerDir }));
  }
  if (Array.isArray(node)) return node.flatMap((item) => linesIn(item, outerDir, key));
  if (typeof node !== 'object' || node === null) return [];
  const { defaults, 'working-directory': own = defaults?.run?.['working-directory'] }: CiNode = node;
  const dir = own?.replace(/^\.\/|\/$/g, '') || outerDir;
  // `with` holds an action's inputs, whose `script` is no shell.
  return Object.entries(node).flatMap(([name, child]) => (name === 'with' ? [] : linesIn(child, dir, name)));
}
