import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { ShellLine } from '../../contract/index.js';
import { durationMs, jsonBytes, LIMITS, recipeOf, sizeRule } from '../../contract/index.js';
import { basicLogin, resolveForge } from '../forge/settings.js';
import { lessonFilesOf } from '../lessons.js';
import type { Project } from '../project.js';
import type { AgentFunction, Settings } from '../settings.js';
import { resolveAgents } from './agents.js';
import { ownFiles } from './own-files.js';
import type { Config } from './schema.js';
import { resolveTarget } from './targets.js';
import { Variables } from './variables.js';
import { resolveWeb, secretsOfWeb } from './web.js';

const GIT_URL = /^(\w[\w+.-]*:\/\/|[^/]+:)/;

export interface Resolved {
  settings: Settings;
  /** What stands in the way of a worker. Someone who only looks at tasks needs none of its secrets. */
  problems: string[];
}

export function resolveSettings(
  config: Config,
  project: Project,
  functions: Record<string, AgentFunction> = {},
): Resolved {
  const { configPath, dir, stateDir } = project;
  const problems: string[] = [];
  const forAgents = new Variables(problems);
  const withheld = new Variables(problems);
  const agents = resolveAgents(config.agents, functions, dir, forAgents);
  const notify = config.notify.map((target, index) => resolveTarget(target, `notify[${index}]`, dir, withheld));
  const web = resolveWeb(config.web);
  withheld.secrets.push(...secretsOfWeb(web));
  const repo = withheld.expand('repo', config.repo).replace(/^~(?=\/)/, homedir);
  const location: Settings['repo'] = GIT_URL.test(repo)
    ? { kind: 'url', location: repo }
    : { kind: 'path', location: resolve(dir, repo) };
  const token = config.forge ? withheld.expandSecret('forge.token', config.forge.token) : '';
  if (token) withheld.secrets.push(token, basicLogin(token));
  if (/[^!-~]/.test(token)) problems.push('forge.token: must be one word of plain letters, digits and signs');
  const settings: Omit<Settings, 'ownFiles'> = {
    configPath,
    dir,
    stateDir,
    repo: location,
    forge: config.forge ? resolveForge(config.forge, token, location) : null,
    setup: config.setup ? shellLine(config.setup) : null,
    copy: config.copy,
    checks: config.checks.map(shellLine),
    format: config.format.map(shellLine),
    cache: config.cache,
    maxFileBytes: config.maxFileSize,
    sandbox: config.sandbox,
    agentSandboxes: Object.fromEntries(
      Object.entries(config.agents).flatMap(([name, { sandbox }]) => (sandbox === undefined ? [] : [[name, sandbox]])),
    ),
    protect: config.protect,
    commit: config.commit,
    agents,
    policy: config.policy,
    notify,
    web,
    lessonFiles: Object.values(lessonFilesOf(dir)),
    withheld: withheld.secrets,
    agentSecrets: forAgents.secrets,
  };
  if (jsonBytes(recipeOf(settings)) > LIMITS.recipeBytes)
    problems.push(
      `setup, format, checks, copy, cache and sandbox: ${sizeRule(LIMITS.recipeBytes)} together. Move long lines into scripts`,
    );
  return { settings: { ...settings, ownFiles: ownFiles(project, settings) }, problems };
}

function shellLine({ run, timeout, network }: Config['checks'][number]): ShellLine {
  return { run, timeoutMs: durationMs(timeout), ...(network && { network }) };
}
