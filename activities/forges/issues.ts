import type { Job } from '../../project/settings.js';
import { ifStatus } from './api.js';
import type { Forge } from './forge.js';
import { openForge } from './open.js';
import { shownText, withoutInvisible } from './shown-text.js';
import type { Issue } from './types.js';

export interface IssueRequest {
  id: string;
  request: string;
  issue: number;
}

/** The same however the task is started. */
export function taskIdOfIssue({ location }: Forge, { number }: Issue): string {
  const name = location.repo
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .slice(0, 80)
    .replace(/^-|-$/g, '');
  return `${name}-issue-${number}`;
}

/** Its comments are left out, since anyone can write one. */
export function requestOf({ redact }: Job, forge: Forge, issue: Issue): IssueRequest {
  const request = redact(`${withoutInvisible(issue.title)}\n\n${shownText(issue.body)}`.trim());
  return { id: taskIdOfIssue(forge, issue), request, issue: issue.number };
}

/** For `run --issue`. */
export async function readIssue(job: Job, number: number): Promise<IssueRequest> {
  const forge = await openForge(job);
  const issue = await forge.issue(number).catch(ifStatus(404, 410));
  if (!issue) throw new Error(`--issue: ${forge.location.repo} has no issue ${number} that the token can read`);
  if (issue.isPullRequest) throw new Error(`--issue: ${number} is a pull request. To review its branch, use --branch`);
  return requestOf(job, forge, issue);
}
