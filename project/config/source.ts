import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { followFolder } from '../../host/folder.js';
import type { Project } from '../project.js';
import type { AgentFunction, Settings } from '../settings.js';
import { policyFor } from './policy.js';
import { inFile, readConfig } from './read.js';
import { resolveSettings } from './resolve.js';
import type { Config } from './schema.js';

/** The configuration as it stands on disk now. If an edit broke it, `settings` is the last good one, and `error` says why. */
export type SettingsSource = () => { settings: Settings; error?: Error };

/** Settings that a worker can run on, or an error that names the field. */
export function workerSettings(config: Config, project: Project, functions?: Record<string, AgentFunction>): Settings {
  return inFile(project.configPath, () => {
    const { settings, problems } = resolveSettings(config, project, functions);
    if (problems.length > 0) throw new Error(problems.join('; '));
    policyFor(settings, {});
    return settings;
  });
}

/**
 * Follows the file, so that an edit or a move needs no restart. While it is broken, running tasks go on with the last
 * good one.
 */
export function watchSettings(first: Project, functions?: Record<string, AgentFunction>): SettingsSource {
  const dirNow = followFolder(first.dir);
  let project = first;
  const load = (): Settings => workerSettings(readConfig(project.configPath), project, functions);
  const version = (): string => {
    const dir = dirNow();
    project = { ...first, dir, configPath: join(dir, basename(first.configPath)) };
    const stat = statSync(project.configPath, { throwIfNoEntry: false, bigint: true });
    return `${dir} ${stat?.ino} ${stat?.size} ${stat?.ctimeNs}`;
  };
  let seen = version();
  let current: ReturnType<SettingsSource> = { settings: load() };
  return () => {
    if (seen === version()) return current;
    seen = version();
    try {
      // Editors empty a file before they write it, and an empty one has no checks.
      if (statSync(project.configPath).size === 0) throw new Error(`${project.configPath} is empty`);
      current = { settings: load() };
    } catch (error) {
      current = { settings: current.settings, error: error as Error };
    }
    return current;
  };
}

/** The file as it is now, for someone who only looks. What would stop a worker, such as an unset variable, is no error. */
export function readSettings(project: Project): Settings {
  return resolveSettings(readConfig(project.configPath), project).settings;
}
