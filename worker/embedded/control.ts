import { existsSync } from 'node:fs';
import { folderId } from '../../host/folder.js';
import { type Embedded, runningEmbedded, type WorkerRecord } from '../../project/embedded-record.js';
import type { Project } from '../../project/project.js';
import { workerFingerprint } from './fingerprint.js';

export type Say = (message: string) => void;

export interface Need {
  /** Agents or checks may run because of this command, so they are to have its code and environment. */
  causesWork?: boolean;
}

/** The project's embedded server and worker, started in the background if they are not running. */
export async function ensureEmbedded(project: Project, say: Say, need: Need = {}): Promise<Embedded> {
  const suitable = (): Embedded | undefined => {
    const running = runningEmbedded(project);
    return running?.workers.every((worker) => suits(worker, project, need)) ? running.embedded : undefined;
  };
  return suitable() ?? (await (await import('./start.js')).start(project, say, suitable));
}

function suits(worker: WorkerRecord, { configPath, dir }: Project, { causesWork }: Need): boolean {
  // An agent's environment is no person's choice.
  if (causesWork && !process.env.LASTWORD_ROLE)
    return worker.configPath === configPath && worker.fingerprint === workerFingerprint();
  // On Linux a worker follows its repository when that is renamed.
  return existsSync(worker.configPath) || (process.platform === 'linux' && worker.folder === folderId(dir));
}
