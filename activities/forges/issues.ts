import type { Job } from '../../project/settings.js';
import { ifStatus } from './api.js';
import type { Forge } from './forge.js';
import { openForge } from './open.js';
import type { Issue } from './types.js';

export interface IssueRequest {
  id: string;
  request: string;
  issue: number;
}

/** Its comments are left out, since anyone can write one. The id is the same however the task is started. */
export function requestOf({ redact }: Job, { location }: Forge, { number, title, body }: Issue): IssueRequest {
  const name = location.repo
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .slice(0, 80)
    .replace(/^-|-$/g, '');
  const request = redact(`${title}\n\n${body}`.replaceAll('\r\n', '\n').trim());
  return { id: `${name}-issue-${number}`, request, issue: number };
}

/** For `run --issue`. */
export async function readIssue(job: Job, number: number): Promise<IssueRequest> {
  const forge = await openForge(job);
  const issue = await forge.issue(number).catch(ifStatus(404, 410));
  if (!issue) throw new Error(`--issue: ${forge.location.repo} has no issue ${number} that the token can read`);
  if (issue.isPullRequest) throw new Error(`--issue: ${number} is a pull request. To review its branch, use --branch`);
  return requestOf(job, forge, issue);
}
