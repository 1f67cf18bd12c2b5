import { existsSync } from 'node:fs';
import { outsideAddress } from '../client/connection.js';
import { openClient } from '../client/open-client.js';
import { linesOf, sandboxOfAgent } from '../contract/index.js';
import { NEVER } from '../host/abort.js';
import { workerEnvironment } from '../host/environment.js';
import { findTaskBase } from '../host/git/base.js';
import { openStore } from '../host/git/store.js';
import { outputOf } from '../host/process/capture.js';
import { locateProgram } from '../host/programs.js';
import { NoSandboxError } from '../host/sandbox/confinement.js';
import { networkNamespace } from '../host/sandbox/network-namespace.js';
import { requireSandbox } from '../host/sandbox/sandbox.js';
import { findTemporalClis } from '../host/temporal-cli.js';
import { messageOf, oneLine, plural, shortCommit } from '../text/index.js';
import { agentsUsed, budgetGap, policyFor } from './config/policy.js';
import { readConfig, requireTaskQueue } from './config/read.js';
import { workerSettings } from './config/source.js';
import { runningServer } from './embedded-record.js';
import { type MissingProgram, missingPrograms } from './needed-programs.js';
import { findProject, type Project } from './project.js';
import { hasShellLines, requireSandboxOf, sandboxPath } from './sandboxes.js';
import { copySource, secretsOf } from './secrets.js';
import type { Agent, Settings } from './settings.js';

export interface Diagnosis {
  subject: string;
  status: 'ok' | 'warning' | 'error';
  found: string;
  mend?: string;
}

export type Observation = string | Omit<Diagnosis, 'subject'>;

const INSTALL = { claude: 'npm install -g @anthropic-ai/claude-code', codex: 'npm install -g @openai/codex' };
const FORGE_MEND = 'Check "forge" in the configuration. The rights that its token needs are in docs/pull-requests.md.';
const VERSION_TIMEOUT_MS = 10_000;

/** `look` returns what it found, or throws what is wrong. */
async function examine(
  subject: string,
  mend: string | undefined,
  look: () => Promise<Observation> | Observation,
): Promise<Diagnosis> {
  try {
    const seen = await look();
    return typeof seen === 'string' ? { subject, status: 'ok', found: seen } : { subject, ...seen };
  } catch (error) {
    return { subject, status: 'error', found: messageOf(error).trim(), mend };
  }
}

async function versionOf(program: string, env?: NodeJS.ProcessEnv): Promise<string> {
  return await outputOf([program, '--version'], { env, timeoutMs: VERSION_TIMEOUT_MS });
}

/** Looks at everything that a task needs. It starts no server, and spends no agent run. */
export async function diagnose(
  config: string | undefined,
  examineForge: (settings: Settings) => Promise<Observation>,
): Promise<Diagnosis[]> {
  let project: Project | undefined;
  let settings: Settings | undefined;
  const configuration = await examine('configuration', undefined, () => {
    project = findProject(config);
    settings = workerSettings(readConfig(project.configPath), project);
    const found = `${project.configPath}, with ${plural(settings.checks.length, 'check')}`;
    const gap = budgetGap(settings, policyFor(settings, {}));
    if (gap) return { status: 'warning', found, mend: gap };
    return settings.checks.length > 0
      ? found
      : {
          status: 'warning',
          found,
          mend: 'Add your tests under "checks", so that no reviewer is paid to find a failing one.',
        };
  });
  const rest = await Promise.all([
    examine('git', 'Install git 2.38 or later.', examineGit),
    ...(settings ? [examineRepository(settings), examinePrograms(settings), ...examinePaths(settings)] : []),
    ...(settings?.forge ? [examine('forge', FORGE_MEND, () => examineForge(settings as Settings))] : []),
    examineTemporal(project),
    ...(settings ? [...examineOwnSandbox(settings), ...examineAgents(settings)] : []),
  ]);
  return [configuration, ...rest];
}

async function examineGit(): Promise<string> {
  const version = await versionOf('git');
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major * 100 + minor < 238) throw new Error(`${version} is too old`);
  return version;
}

function examineRepository(settings: Settings): Promise<Diagnosis> {
  return examine('repository', 'Check "repo" in the configuration, and that git can reach it.', async () => {
    const { redact } = await secretsOf(settings);
    const store = await openStore(settings, { signal: NEVER, report: () => {}, once: true });
    const { branch, tip } = await findTaskBase(store).catch((error: unknown) => {
      throw new Error(redact(messageOf(error)));
    });
    return `tasks start from ${branch ?? 'HEAD'} at ${shortCommit(tip.commit)}`;
  });
}

async function examineEmbedded(project: Project | undefined): Promise<Observation> {
  const running = project && runningServer(project.stateDir);
  const cli = findTemporalClis().at(-1);
  const idle = async (): Promise<string> =>
    cli
      ? `embedded, starts when needed (${await versionOf(cli)})`
      : 'embedded; its CLI will be fetched at the first start';
  const found = running ? `embedded, running at ${running.access.address}` : await idle();
  const exposed = running ? running.exposed : (await networkNamespace(() => {})).problem;
  if (!exposed) return `${found}, behind its key`;
  return {
    status: 'warning',
    found: `${found}, with no network namespace (${exposed}). No web page can reach it, but other users and programs of this machine can read and decide its tasks`,
    mend: 'On Linux, install bubblewrap, allow user namespaces and run: lastword down. Otherwise keep it off shared machines, or use an outside Temporal with a key.',
  };
}

function examinePrograms(settings: Settings): Promise<Diagnosis> {
  const { repo } = settings;
  return examine('programs', undefined, () => {
    const missing = missingPrograms(
      linesOf(settings),
      workerEnvironment(),
      repo.kind === 'path' ? repo.location : null,
    );
    if (missing.length === 0) return 'none that setup, format or a check starts is missing';
    const describe = ({ program, line, certain }: MissingProgram): string =>
      `${program} is not installed${certain ? '' : ', unless setup installs it'} (${oneLine(line)})`;
    return {
      status: missing.some(({ certain }) => certain) ? 'error' : 'warning',
      found: missing.map(describe).join('; '),
      mend: 'Install what is missing, or correct the line. Then try it with: lastword check',
    };
  });
}

/** A task cannot do without what `copy` names. A path to read may be meant for another host. */
function examinePaths(settings: Settings): Diagnosis[] {
  const sandboxes = [settings.sandbox, ...Object.values(settings.agentSandboxes)];
  const toRead = sandboxes.flatMap((lists) => (lists ? lists.read : [])).map((path) => sandboxPath(settings, path));
  const toCopy = settings.copy.map((path) => copySource(settings, path));
  return [...missingPaths('copy', 'error', toCopy), ...missingPaths('sandbox.read', 'warning', toRead)];
}

function missingPaths(subject: string, status: Diagnosis['status'], paths: string[]): Diagnosis[] {
  return [...new Set(paths)]
    .filter((path) => !existsSync(path))
    .map((path) => ({ subject, status, found: `${path} does not exist`, mend: `Make it, or correct "${subject}".` }));
}

function examineTemporal(project: Project | undefined): Promise<Diagnosis> {
  const address = outsideAddress();
  if (!address)
    return examine('Temporal', 'Point TEMPORAL_CLI_PATH at the Temporal CLI, or unset it.', () =>
      examineEmbedded(project),
    );
  return examine(
    `Temporal at ${address}`,
    'Check TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE and the credentials, or unset them to use the embedded server.',
    async () => {
      const name = project && requireTaskQueue(readConfig(project.configPath), project.configPath);
      const { connection, options } = await openClient();
      const { namespace } = options;
      try {
        await connection.workflowService.describeNamespace({ namespace });
        if (!name) return `namespace ${namespace}`;
        const { pollers } = await connection.workflowService.describeTaskQueue({ namespace, taskQueue: { name } });
        const found = `namespace ${namespace}, ${plural(pollers.length, 'worker')} seen lately on ${name}`;
        return pollers.length > 0 ? found : { status: 'warning', found, mend: 'Start one with: lastword worker' };
      } finally {
        await connection.close();
      }
    },
  );
}

function examineAgents(settings: Settings): Promise<Diagnosis>[] {
  return agentsUsed(settings, policyFor(settings, {})).flatMap((agent) => examineAgent(agent.name, agent, settings));
}

function examineAgent(name: string, agent: Agent, settings: Settings): Promise<Diagnosis>[] {
  if (agent.kind === 'function') return [];
  const env = { ...workerEnvironment(), ...agent.env };
  const locate = (program: string): string => locateProgram(program, env, settings.dir);
  const { worker, deepWorker } = policyFor(settings, {});
  const works = [worker, deepWorker].some((first) =>
    [first, settings.agents.get(first)?.retry.fallback].includes(name),
  );
  const key = settings.agentSandboxes[name] === false ? `agents.${name}.sandbox` : 'sandbox';
  return [
    agent.kind === 'command'
      ? examine(`agent ${name}`, `Install it, or correct agents.${name}.command.`, () => locate(agent.command[0] ?? ''))
      : examine(`agent ${name}`, `Install it with: ${INSTALL[agent.kind]}\nThen run it once, to log in.`, async () =>
          versionOf(locate(agent.kind), env),
        ),
    examineSandbox(`sandbox of ${name}`, sandboxOfAgent(settings, name) ? null : key, () =>
      requireSandboxOf(agent, works),
    ),
  ];
}

function examineOwnSandbox(settings: Settings): Promise<Diagnosis>[] {
  if (!hasShellLines(settings)) return [];
  return [examineSandbox('sandbox of setup and checks', settings.sandbox ? null : 'sandbox', () => requireSandbox())];
}

function examineSandbox(subject: string, offBy: string | null, prove: () => Promise<unknown>): Promise<Diagnosis> {
  return examine(subject, undefined, async () => {
    if (offBy) return { status: 'warning', found: 'turned off', mend: `Remove "${offBy}: false" to turn it on.` };
    try {
      await prove();
      return 'available';
    } catch (error) {
      if (!(error instanceof NoSandboxError)) throw error;
      return { status: 'error', found: error.finding, mend: error.remedy };
    }
  });
}
