import { type FoundForge, TOKEN_VARIABLE } from '../../project/init/forge.js';
import { type Initialized, initProject } from '../../project/init/init.js';
import { printable } from '../../text/index.js';
import type { Action } from '../options.js';
import { print } from '../output.js';

export const init: Action = async ({ config }) => {
  const written = await initProject(config);
  print(written, () => printable(describe(written)));
};

function describe({
  path,
  setup,
  format,
  checks,
  hints,
  unread,
  worker,
  reviewer,
  installed,
  forge,
}: Initialized): string {
  const field = (name: string, values: string[]): string[] =>
    values.map((value, index) => `  ${(index === 0 ? `${name}:` : '').padEnd(9)}${value}`);
  const agents =
    installed.length > 0
      ? `${worker} as the worker, ${reviewer} as the reviewer`
      : 'neither claude nor codex is installed. Install one, or name another program under "agents"';
  return [
    `Wrote ${path}`,
    ...field('setup', [setup ?? 'none']),
    ...field('format', format),
    ...field('checks', checks.length > 0 ? checks : ['none found; add your test command']),
    ...field('maybe', hints),
    ...field(
      'unread',
      unread.map((file) => `${file} is not valid YAML`),
    ),
    ...field('agents', [agents]),
    ...field('forge', forge ? [describeForge(forge)] : []),
    'See that all is in place with:  lastword doctor',
    'Try the checks, with no agent:  lastword check',
  ].join('\n');
}

function describeForge({ type, url, repo, isOn }: FoundForge): string {
  const use = isOn
    ? 'Tasks will open pull requests there'
    : `For pull requests, set ${TOKEN_VARIABLE} and uncomment "forge"`;
  return `${repo} on ${url} (${type}). ${use}`;
}
