import { existsSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { hasUncommittedChanges, localJob, preflight } from '../../activities/local.js';
import { outsideAddress } from '../../client/connection.js';
import {
  type Lastword,
  NoWorkerError,
  type StartOptions,
  type TaskHandle,
  TaskNotFoundError,
} from '../../client/index.js';
import { checkStart, newTaskId } from '../../client/start.js';
import { branchOf, type Policy } from '../../contract/index.js';
import { decodeText } from '../../host/text-file.js';
import { budgetGap, policyFor } from '../../project/config/policy.js';
import { findProject, type Project } from '../../project/project.js';
import { checkedOutAt, configSetAside, linkedWorktreeHere } from '../../project/worktrees.js';
import { describeEvent } from '../describe-event.js';
import { readGivenFile, specOf } from '../given-text.js';
import { linksTo } from '../links.js';
import type { Action, CommonOptions } from '../options.js';
import { notice, print, progressStream } from '../output.js';
import { withLastword } from '../session.js';
import { lookForSettings } from '../settings.js';
import { whoAmI } from '../user.js';
import { watchTask } from '../watch-task.js';

interface RunOptions
  extends Pick<StartOptions, 'id' | 'spec' | 'plan' | 'base' | 'branch' | 'after' | 'issue'>,
    Partial<Pick<Policy, 'strategy' | 'maxFixRounds' | 'maxReviewRounds' | 'approvePlan' | 'land'>> {
  file?: string;
  respec: boolean;
  responsible?: string;
  unattended?: boolean;
  detach?: boolean;
}

export const run: Action<RunOptions> = async (options, request) => {
  const given = checkStart(await inputOf(options, request));
  const project = findProject(options.config);
  const worktree = linkedWorktreeHere(project);
  const input = {
    ...given,
    base: given.base ?? (given.after ? undefined : worktree && (await checkedOutAt(worktree))),
  };
  const id = input.id ?? (await newTaskId(input.request));
  const [objection, dirty] = await Promise.all([
    objectionTo(project, id, input),
    hasUncommittedChanges({ ...project, dir: worktree ?? project.dir }),
  ]);
  // A task that exists already has its branch, and is to be returned whatever has become of its base.
  if (objection && !(input.id && existsSync(project.stateDir))) throw objection;

  await withLastword({ ...options, causesWork: true }, async (lastword, { embedded }) => {
    if (objection && !(await exists(lastword, id))) throw objection;
    if (input.after && !(await exists(lastword, input.after)))
      throw new Error(`--after: there is no task "${input.after}"`);
    const task = await lastword.start({ ...input, id });
    if (dirty) notice('Your uncommitted changes are left out: a task starts from what is committed.');
    const unused = !options.config && configSetAside(project);
    if (unused) notice(`Worktrees share ${project.configPath}. This one's differs; to use it, add: --config ${unused}`);
    const settings = lookForSettings(options);
    const gap = settings && embedded && !objection && budgetGap(settings, policyFor(settings, input.policy));
    if (gap) notice(gap);
    const links = linksTo(id, await whoAmI(options), settings, embedded);
    const lines = [`Task ${id}, on the branch ${branchOf(id)}`, ...links];
    progressStream().write(`${lines.join('\n')}\n`);
    await (options.detach ? detach(task) : watchTask(task, options));
  });
};

/** Only the embedded worker is sure to have this configuration, this repository, and no agents beyond them. */
async function objectionTo(project: Project, id: string, input: StartOptions): Promise<Error | undefined> {
  return outsideAddress()
    ? undefined
    : ((await preflight(project, id, input).catch((error: Error) => error)) ?? undefined);
}

function exists(lastword: Lastword, id: string): Promise<boolean> {
  return lastword
    .task(id)
    .progress()
    .then(
      () => true,
      (error: unknown) => (error instanceof TaskNotFoundError ? false : Promise.reject(error)),
    );
}

/** Returns once a worker has taken the task on, so that one that it refuses is not reported as started. */
async function detach(task: TaskHandle): Promise<void> {
  try {
    await task.state();
  } catch (error) {
    if (!(error instanceof NoWorkerError)) throw error;
    return print(
      { id: task.id, status: 'running', branch: branchOf(task.id) },
      () => `It will begin when a worker runs. Start one with: lastword worker`,
    );
  }
  const { value: first } = await task.events().next();
  const state = await task.state();
  if (state.status === 'failed') throw new Error(state.outcome ?? 'The task failed');
  print(state, () => `${first ? `${describeEvent(first)}\n` : ''}Follow it with: lastword watch ${task.id}`);
}

async function inputOf(options: RunOptions & CommonOptions, request: string | undefined): Promise<StartOptions> {
  const { id, file, spec, plan, base, branch, strategy, maxFixRounds, maxReviewRounds, responsible, unattended } =
    options;
  if ([request, file, options.issue].filter((given) => given !== undefined).length !== 1)
    throw new Error('Give the request either as one quoted argument or with --file or --issue');
  if (unattended && responsible) throw new Error('--unattended has no person, so it cannot go with --responsible');
  if (unattended && options.approvePlan)
    throw new Error('--unattended has no person, so it cannot go with --approve-plan');
  const fromIssue = options.issue
    ? await (await import('../../activities/forges/issues.js')).readIssue(
        await localJob(findProject(options.config)),
        options.issue,
      )
    : undefined;
  return {
    id: id ?? fromIssue?.id,
    issue: options.issue,
    request:
      file === '-'
        ? decodeText(await buffer(process.stdin), 'Standard input')
        : (request ?? fromIssue?.request ?? readGivenFile('--file', file ?? '')),
    spec: specOf(spec),
    plan,
    base,
    branch,
    after: options.after,
    policy: {
      approvePlan: options.approvePlan,
      land: options.land,
      strategy,
      maxFixRounds,
      maxReviewRounds,
      respec: options.respec ? undefined : false,
    },
    responsibleUserId: responsible,
    createdByUserId: unattended ? undefined : await whoAmI(options),
  };
}
