import type { Embedded } from '../project/embedded-record.js';
import { signInLink, taskLink, taskPath, uiLink, workflowPath } from '../project/links.js';
import type { Settings } from '../project/settings.js';

/** A line for each place where a browser can show the task. */
export function linksTo(taskId: string, user: string, settings?: Settings, embedded?: Embedded): string[] {
  const page = (settings && taskLink(settings, taskId)) || (embedded && signInLink(embedded, user, taskPath(taskId)));
  return [
    ...(page ? [`Page:        ${page}`] : []),
    ...(embedded ? [`Temporal UI: ${uiLink(embedded, workflowPath(taskId))}`] : []),
  ];
}
