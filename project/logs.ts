import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { LOG_FILES } from './run-log.js';
import { logsDir } from './state-directory.js';

export interface RunFiles {
  /** Such as "run 3, round 1, worker, claude". */
  title: string;
  run: number | null;
  transcript: string;
  prompt: string | null;
  leftovers: string | null;
  /** A folder of the worker's files that its commit lacks. */
  kept: string | null;
}

/** The runs of a task that were logged on this host, oldest first. */
export function listRuns(stateDir: string, taskId: string): RunFiles[] {
  const dir = logsDir(stateDir, taskId);
  const names = existsSync(dir) ? readdirSync(dir).sort() : [];
  return names
    .filter((name) => name.endsWith(LOG_FILES.transcript))
    .map((name) => {
      const stem = name.slice(0, -LOG_FILES.transcript.length);
      const beside = (suffix: string): string | null =>
        names.includes(`${stem}${suffix}`) ? join(dir, `${stem}${suffix}`) : null;
      return {
        title: stem
          .split('_')
          .slice(1)
          .join(', ')
          .replace(/\b(run|round)-(\d+)/g, '$1 $2'),
        run: Number(/_run-(\d+)/.exec(stem)?.[1]) || null,
        transcript: join(dir, name),
        prompt: beside(LOG_FILES.prompt),
        leftovers: beside(LOG_FILES.leftovers),
        kept: beside(LOG_FILES.kept),
      };
    });
}
