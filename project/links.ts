import type { Settings } from './settings.js';

export const taskPath = (taskId: string): string => `/tasks/${taskId}`;

/** A task's page on the team's server, if `web.url` names one. The link signs nobody in, so it can go anywhere. */
export function taskLink({ web }: Pick<Settings, 'web'>, taskId: string): string | undefined {
  return web.url && `${web.url}${taskPath(taskId)}`;
}
