import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { stringify } from 'yaml';
import { findProgram } from '../../host/programs.js';
import { oneLine } from '../../text/index.js';
import { PROGRAMS } from '../config/schema.js';
import { CONFIG_NAME, requireRepositoryRoot } from '../project.js';
import { readRepository } from './folder.js';
import { type FoundForge, findForge, forgeLines } from './forge.js';
import { type Plan, planFor } from './plan.js';

export interface Initialized extends Plan {
  path: string;
  worker: string;
  reviewer: string;
  /** The agent programs that are on the PATH. */
  installed: string[];
  forge: FoundForge | null;
}

/** Writes a configuration that fits the repository. It reads files and looks for programs, and runs none but git. */
export async function initProject(config?: string): Promise<Initialized> {
  const root = requireRepositoryRoot();
  const path = resolve(config ?? join(root, CONFIG_NAME));
  if (existsSync(path)) throw new Error(`${path} already exists. Edit it, or remove it first.`);

  const installed: string[] = PROGRAMS.filter((name) => findProgram(name, process.env, root));
  const [worker = 'claude', reviewer = worker] = installed;
  const written = {
    path,
    ...planFor(await readRepository(root)),
    worker,
    reviewer,
    installed,
    forge: await findForge(root),
  };
  writeFileSync(path, configText(relative(dirname(path), root) || '.', written), { flag: 'wx' });
  return written;
}

/** The key with its value, or else a comment that shows what it takes. */
function entry(key: string, value: string | string[] | null, example: string): string {
  return value?.length ? stringify({ [key]: value }, { lineWidth: 0 }).trimEnd() : `# ${key}: ${example}`;
}

function configText(repo: string, { setup, format, checks, hints, worker, reviewer, forge }: Initialized): string {
  const lines = [
    `repo: ${JSON.stringify(repo)}`,
    '# taskQueue: my-project   # required with an outside Temporal',
    '',
    '# Run in each fresh checkout. Checks have no network, so it fetches all that they need.',
    entry('setup', setup, 'npm ci'),
    '',
    '# Run before each commit. What they change is committed.',
    entry('format', format, '[npx prettier --write .]'),
    '',
    '# Run on every commit, before any reviewer is paid to read it.',
    entry('checks', checks, '[npm test]'),
    ...(hints.length > 0 ? ['  # These may be checks too:'] : []),
    ...hints.map((run) => `  # - ${stringify(oneLine(run, 500), { lineWidth: 0 }).trimEnd()}`),
    '',
    '# Folders to keep between runs. It saves building, but what a worker leaves there can sway the checks.',
    '# cache: [target]',
    '',
    '# Ignored files that a checkout needs, and paths that the worker may not change.',
    '# copy: [.env]',
    '# protect: [".github/**"]',
    ...(forge ? forgeLines(forge) : []),
    '',
    'policy:',
    `  worker: ${worker}`,
    '  stages:',
    `    - { name: review, reviewers: [${reviewer}] }`,
    '  # strategy: escalate',
    '  # maxFixRounds: 5',
    '  # budget: { usd: 20 }',
  ];
  return `${lines.join('\n')}\n`;
}
