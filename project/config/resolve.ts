import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import type { ShellLine } from '../../contract/index.js';
import { durationMs, jsonBytes, LIMITS, recipeOf, sizeRule } from '../../contract/index.js';
import { INTERPRETER } from '../../host/programs.js';
import { secretsInFilled } from '../../host/secrets/variables.js';
import { signerOf } from '../../host/signer.js';
import { basicLogin, resolveForge } from '../forge/settings.js';
import { lessonFilesOf } from '../lessons.js';
import type { Project } from '../project.js';
import type { Agent, AgentFunction, Settings, Target } from '../settings.js';
import { ownFiles } from './own-files.js';
import { requireAgents } from './policy.js';
import { type AgentConfig, type Config, defaultAgentConfig, PROGRAMS, type TargetConfig } from './schema.js';
import { resolveWeb, secretsOfWeb } from './web.js';

const GIT_URL = /^(\w[\w+.-]*:\/\/|[^/]+:)/;

/** Fills in `${NAME}`, remembering the secrets that it filled in, and what it could not. */
class Variables {
  readonly values: string[] = [];

  constructor(private readonly problems: string[]) {}

  expand(field: string, text: string, passedAs?: string): string {
    return text.replace(/\$\{(\w+)\}/g, (_, name: string) => {
      const value = process.env[name]?.trim();
      if (value) this.values.push(...secretsInFilled(passedAs ? [name, passedAs] : [name], value));
      else this.problems.push(`${field}: the variable ${name} is not set in the worker's environment`);
      return value ?? '';
    });
  }
}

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
  const [forAgents, withheld] = [new Variables(problems), new Variables(problems)];
  const callable = new Map(Object.entries(functions).map(([name, run]) => [name.toLowerCase(), run]));
  const agents = new Map<string, Agent>();
  for (const name of new Set([...PROGRAMS, ...Object.keys(config.agents), ...callable.keys()])) {
    const given = (Object.hasOwn(config.agents, name) && config.agents[name]) || defaultAgentConfig;
    const agent = resolveAgent(name, given, callable.get(name), dir, forAgents);
    if (agent) agents.set(name, agent);
    else problems.push(`agents.${name}: needs "use" (${PROGRAMS.join(' or ')}) or "command"`);
  }
  for (const [name, { retry }] of agents) {
    if (retry.fallback === name) problems.push(`agents.${name}.fallback: must be another agent`);
    if (retry.fallback)
      collect(problems, () => requireAgents(agents, [[`agents.${name}.fallback`, retry.fallback as string]]));
  }

  const notify = config.notify.map((target, index) => resolveTarget(target, index, dir, withheld, problems));
  const webProblems: string[] = [];
  const web = resolveWeb(config.web, (field, text) => new Variables(webProblems).expand(field, text), webProblems);
  withheld.values.push(...secretsOfWeb(web));
  const repo = withheld.expand('repo', config.repo).replace(/^~(?=\/)/, homedir);
  const shellLine = ({ run, timeout, network }: Config['checks'][number]): ShellLine => ({
    run,
    timeoutMs: durationMs(timeout),
    ...(network && { network }),
  });
  const location: Settings['repo'] = GIT_URL.test(repo)
    ? { kind: 'url', location: repo }
    : { kind: 'path', location: resolve(dir, repo) };
  const token = withheld.expand('forge.token', config.forge?.token ?? '');
  if (token) withheld.values.push(token, basicLogin(token));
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
    withheld: withheld.values,
    agentSecrets: forAgents.values,
  };
  if (jsonBytes(recipeOf(settings)) > LIMITS.recipeBytes)
    problems.push(
      `setup, format, checks, copy, cache and sandbox: ${sizeRule(LIMITS.recipeBytes)} together. Move long lines into scripts`,
    );
  return { settings: { ...settings, ownFiles: ownFiles(project, settings) }, problems };
}

function collect(problems: string[], check: () => void, message?: string): void {
  try {
    check();
  } catch (error) {
    problems.push(message ?? (error as Error).message);
  }
}

function resolveAgent(
  name: string,
  config: AgentConfig,
  run: AgentFunction | undefined,
  dir: string,
  variables: Variables,
): Agent | undefined {
  const retry = { attempts: config.attempts, backoffMs: durationMs(config.backoff), fallback: config.fallback ?? null };
  const common = { name, timeoutMs: durationMs(config.timeout), retry };
  if (run) return { ...common, kind: 'function', run };
  const env = Object.fromEntries(
    Object.entries(config.env).map(([key, value]) => [key, variables.expand(`agents.${name}.env.${key}`, value, key)]),
  );
  if (config.command) return { ...common, kind: 'command', command: anchored(config.command, dir), env };
  const kind = config.use ?? PROGRAMS.find((program) => program === name);
  return (
    kind && {
      ...common,
      kind,
      env,
      model: config.model ?? null,
      args: config.args ?? [],
    }
  );
}

/** A command's own script is the operator's copy. In a checkout, a worker could rewrite its reviewer. */
function anchored(command: string[], dir: string): string[] {
  const [program = ''] = command;
  const isFile = (word: string): boolean =>
    word.length < 256 && !!statSync(resolve(dir, word), { throwIfNoEntry: false })?.isFile();
  const script = INTERPRETER.test(basename(program))
    ? command.findIndex((word, index) => index > 0 && isFile(word))
    : -1;
  return command.map((word, index) =>
    index === script || (index === 0 && word.includes('/')) ? resolve(dir, word) : word,
  );
}

function resolveTarget(
  { on, ...target }: TargetConfig,
  index: number,
  dir: string,
  variables: Variables,
  problems: string[],
): Target {
  if (target.command)
    return { name: `notify[${index}] (command)`, on, kind: 'command', command: anchored(target.command, dir) };
  const kind = target.slack ? 'slack' : 'webhook';
  const known = problems.length;
  const url = variables.expand(`notify[${index}].${kind}`, target[kind] ?? '');
  const secret = target.secret ? variables.expand(`notify[${index}].secret`, target.secret) : null;
  variables.values.push(...[url, secret ?? ''].filter(Boolean));
  if (problems.length === known) {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
      problems.push(`notify[${index}].${kind}: must be an http or https URL`);
    if (secret)
      collect(
        problems,
        () => signerOf(secret),
        `notify[${index}].secret: must be base64 after "whsec_". Make one with: echo whsec_$(openssl rand -base64 32)`,
      );
  }
  const name = `notify[${index}] (${kind})`;
  return kind === 'slack' ? { name, on, kind, url } : { name, on, kind, url, secret };
}
