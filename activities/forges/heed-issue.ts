import { InvalidInputError, TaskConflictError } from '../../client/index.js';
import { userOf } from '../../project/forge/settings.js';
import { inertMarkdown } from '../../text/index.js';
import { sameName } from './forge.js';
import { requestOf, taskIdOfIssue } from './issues.js';
import { marked, markOf } from './marks.js';
import { forgeSettings } from './open.js';
import type { Heeded, Poll } from './poll.js';
import { MayHideTextError } from './shown-text.js';
import type { Issue } from './types.js';
import { nameOfTask } from './wording.js';

/** Starts a task for the writer who labelled the issue. Its id, and the comment that says so, keep it to one. */
export async function heedIssue(
  { job, forge, lastword, client, taskQueue }: Poll,
  issue: Issue,
  label: string,
): Promise<Heeded> {
  // For a label that it does not know, Gitea lists every issue.
  if (issue.isPullRequest || !issue.isOpen || !issue.labels.some((name) => sameName(name, label))) return 'done';
  const comments = await forge.ownComments(issue.number);
  if (comments.some(({ body }) => markOf('task', body))) return 'done';
  const labelling = await forge.labelling(issue, label);
  if (!labelling) return 'again';
  const { id, by, isEditedSince } = labelling;
  if (comments.some(({ body }) => markOf('no-task', body)?.[0] === String(id))) return 'done';
  if (!(await forge.mayWrite(by))) return 'done';

  const decline = async (why: string): Promise<Heeded> => {
    const text = `No task was started: ${inertMarkdown(why)}. To try again, take the label off and put it back.`;
    await forge.addComment(issue.number, marked('no-task', [id], text));
    return 'done';
  };
  if (isEditedSince) return await decline(`the issue may have been edited since ${by} labelled it`);
  const taskId = taskIdOfIssue(forge, issue);
  const base = (await forge.repository()).defaultBranch;
  const createdByUserId = userOf(forgeSettings(job.settings), by);
  try {
    await lastword.start({ ...requestOf(job, forge, issue), base, createdByUserId });
  } catch (error) {
    if (error instanceof InvalidInputError || error instanceof MayHideTextError) return await decline(error.message);
    if (!(error instanceof TaskConflictError)) throw error;
    // On this queue it is the task that someone started with `run --issue`.
    const other = await client.workflow.getHandle(taskId).describe();
    if (other.taskQueue !== taskQueue) return await decline(`the id ${taskId} is taken, on another task queue`);
  }
  const text = `This issue is the lastword task ${nameOfTask(job.settings, taskId)}.`;
  await forge.addComment(issue.number, marked('task', [taskId], text));
  return 'done';
}
