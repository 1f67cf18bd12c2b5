import { userInfo } from 'node:os';
import { embeddedConnection, outsideAddress } from '../client/connection.js';
import type { Lastword } from '../client/index.js';
import { findProject, lookForProject } from '../project/project.js';
import type { CommonOptions } from './options.js';
import { notice } from './output.js';

export interface Endpoint {
  taskQueue?: string;
  /** Set for the embedded server only. */
  address?: string;
  uiUrl?: string;
}

/** The outside Temporal that the environment names or else the project's embedded one, which is started if need be. */
export async function findEndpoint({ config }: CommonOptions): Promise<Endpoint> {
  if (!outsideAddress())
    return await (await import('../worker/embedded/control.js')).ensureEmbedded(findProject(config), notice);
  // Someone who only looks and decides needs no configuration.
  const project = lookForProject(config);
  if (!project) return {};
  const { readConfig, requireTaskQueue } = await import('../project/config/read.js');
  return { taskQueue: requireTaskQueue(readConfig(project.configPath), project.configPath) };
}

export async function withLastword<T>(
  options: CommonOptions,
  use: (lastword: Lastword, endpoint: Endpoint) => Promise<T>,
): Promise<T> {
  const [endpoint, { connect }] = await Promise.all([findEndpoint(options), import('../client/index.js')]);
  const { taskQueue, address } = endpoint;
  const lastword = await connect({ taskQueue, ...(address && embeddedConnection(address)) });
  try {
    return await use(lastword, endpoint);
  } finally {
    await lastword.close();
  }
}

export async function whoAmI(options: CommonOptions): Promise<string> {
  if (options.as !== undefined) return options.as;
  const { runGit } = await import('../host/git/git.js');
  const cwd = lookForProject(options.config)?.dir ?? process.cwd();
  const { stdout } = await runGit(['config', '--default', '', 'user.email'], { cwd, asUser: true });
  return stdout.trim() || userInfo().username;
}

export function linkTo({ uiUrl }: Endpoint, taskId: string): string | undefined {
  return uiUrl && `${uiUrl}/namespaces/default/workflows/${taskId}`;
}
