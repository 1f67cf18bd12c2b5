import { outsideAddress } from '../client/connection.js';
import type { Lastword } from '../client/index.js';
import type { Embedded } from '../project/embedded-record.js';
import { findProject, lookForProject, type Project } from '../project/project.js';
import { tasksKeptApart } from '../project/state-lookup.js';
import { ensureEmbedded, type Need } from '../worker/embedded/control.js';
import { keepEmbeddedUp } from './embedded-watch.js';
import type { CommonOptions } from './options.js';
import { notice } from './output.js';

export interface Endpoint {
  taskQueue?: string;
  embedded?: Embedded;
}

export async function embeddedOf(project: Project, need: Need): Promise<Embedded> {
  for (const sentence of tasksKeptApart(project.configPath)) notice(sentence);
  return await ensureEmbedded(project, notice, need);
}

/** The outside Temporal that the environment names or else the project's embedded one, which is started if need be. */
export async function findEndpoint({ config, causesWork }: CommonOptions & Need): Promise<Endpoint> {
  if (!outsideAddress()) {
    const embedded = await embeddedOf(findProject(config), { causesWork });
    return { taskQueue: embedded.taskQueue, embedded };
  }
  // Someone who only looks and decides needs no configuration.
  const project = lookForProject(config);
  if (!project) return {};
  const { readConfig, requireTaskQueue } = await import('../project/config/read.js');
  return { taskQueue: requireTaskQueue(readConfig(project.configPath), project.configPath) };
}

export async function withLastword<T>(
  options: CommonOptions & Need,
  use: (lastword: Lastword, endpoint: Endpoint) => Promise<T>,
): Promise<T> {
  const [endpoint, { connect, TaskNotFoundError }] = await Promise.all([
    findEndpoint(options),
    import('../client/index.js'),
  ]);
  const { taskQueue, embedded } = endpoint;
  const lastword = await connect({ taskQueue, address: embedded?.address });
  const done = new AbortController();
  if (embedded) keepEmbeddedUp(findProject(options.config), embedded, done.signal);
  try {
    return await use(lastword, endpoint);
  } catch (error) {
    if (error instanceof TaskNotFoundError)
      error.message += await suggestionFor(lastword, error.taskId).catch(() => '');
    throw error;
  } finally {
    done.abort();
    await lastword.close();
  }
}

/** Ids are long. A part of one is never taken for it, since a decision must not reach the wrong task. */
async function suggestionFor(lastword: Lastword, given: string): Promise<string> {
  const { tasks } = await lastword.list({ limit: 200 });
  const alike = tasks.map(({ id }) => id).filter((id) => id.toLowerCase().includes(given.toLowerCase()));
  return alike.length > 0 ? `. Did you mean ${alike.slice(0, 3).join(' or ')}?` : '. See them all with: lastword list';
}
