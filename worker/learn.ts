import { learn } from '../activities/learn.js';
import type { TaskEvent, TaskState } from '../workflows/contract/index.js';
import { lessonFilesOf } from './config/settings.js';
import { localJob } from './local.js';
import { makeStateDir, type Project } from './project.js';

/** Runs here and not in a Temporal worker, since the file is the caller's own. */
export async function learnFrom(
  project: Project,
  state: TaskState,
  events: TaskEvent[],
  scope: 'project' | 'global',
): Promise<{ file: string; added: string[] }> {
  const file = lessonFilesOf(project.dir)[scope];
  makeStateDir(project.stateDir);
  return { file, added: await learn(localJob(project), state, events, file) };
}
