import { readSettings } from '../project/config/source.js';
import { lookForProject } from '../project/project.js';
import type { Settings } from '../project/settings.js';
import type { CommonOptions } from './options.js';

/** The configuration, if there is one and it can be read. Someone who only looks can do without. */
export function lookForSettings({ config }: CommonOptions): Settings | undefined {
  const project = lookForProject(config);
  try {
    return project && readSettings(project);
  } catch {
    return undefined;
  }
}
