import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { ArchitectBrief, Brief, ReviewerBrief, RunResult, RunUsage, WorkerBrief } from '../../contract/index.js';
import { allFinished } from '../../host/abort.js';
import { removeFolder } from '../../host/files.js';
import { scratchCommit } from '../../host/git/merge.js';
import { withOwnFiles } from '../../project/config/own-files.js';
import { packageCacheOf } from '../../project/package-cache.js';
import { RunLog } from '../../project/run-log.js';
import type { Agent, Job } from '../../project/settings.js';
import { AgentError } from '../agents/errors.js';
import type { Invocation } from '../agents/invoke.js';
import { invoke } from '../agents/invoke.js';
import { readArchitectReply, readReviewerReply } from '../agents/replies.js';
import { promptFor } from '../prompts/prompt.js';
import type { Merge } from './branch/base.js';
import { keepMergeStart } from './branch/kept-commits.js';
import type { Checkout } from './checkout/checkout.js';
import { provisionForWorker } from './checks/check-commit.js';
import type { Start } from './commit/commit-work.js';
import { commitWork } from './commit/commit-work.js';
import { offerKeptFiles } from './commit/kept-files.js';
import { keepUnsaved } from './commit/stage.js';
import { recallRun, rememberRun } from './commit/uncommitted-run.js';

/** How long git gets to save a run's files once its step has been cancelled. */
const SAVING_MS = 4000;

/** One agent's try in a checkout, from readying the files to reading the reply. */
export class AgentTry {
  private log?: RunLog;
  private invocation?: Invocation;

  constructor(
    private readonly job: Job,
    readonly agent: Agent,
    private readonly checkout: Checkout,
  ) {}

  get usage(): RunUsage | undefined {
    return this.invocation?.usage;
  }

  /** A reviewer or the architect sees the commit and no more. */
  async read(brief: ReviewerBrief | ArchitectBrief): Promise<RunResult> {
    await allFinished([
      this.checkout.open(brief.position.head.commit),
      removeFolder(packageCacheOf(this.checkout.dir)),
    ]);
    const prompt = await promptFor(this.job.settings, this.checkout.store, brief, { dir: this.checkout.dir });
    const { reply, usage } = await this.run(brief, prompt, this.openLog(brief));
    return brief.role === 'reviewer'
      ? { kind: 'reviewed', reply: readReviewerReply(reply, brief.reviewers), usage }
      : { kind: 'designed', reply: readArchitectReply(reply), usage };
  }

  /** `tip` is the last published commit, which the worker's will follow. */
  async work(given: WorkerBrief, tip: string | null, merge?: Merge): Promise<RunResult> {
    const { job, checkout } = this;
    const position = { ...given.position, protect: withOwnFiles(given.position.protect, job.settings) };
    const brief = { ...given, position };
    const [head] = await checkout.store.lookUpOften(`${position.head.commit}^{commit}`);
    const parent = tip ?? position.base.commit;
    const merged = merge && (await scratchCommit(checkout.store, merge.tree, [merge.ours, merge.theirs]));
    if (merged) await keepMergeStart(checkout.store, position.taskId, merged);
    const start = { parent, merge, from: merged ?? (brief.startOver ? position.base.commit : (head ?? parent)) };

    const finished = recallRun(checkout, brief);
    const invocation = finished ?? (await this.runWorker(brief, start));
    const workspace = { job, checkout, place: brief, log: this.log ?? { write: () => {} } };
    try {
      const work = await commitWork(workspace, brief, start, invocation);
      if (merged) await keepMergeStart(checkout.store, position.taskId, null);
      return { kind: 'worked', usage: finished ? null : invocation.usage, ...work };
    } catch (error) {
      if (!(error instanceof AgentError)) rememberRun(checkout, brief, invocation);
      throw error;
    }
  }

  private async runWorker(brief: WorkerBrief, { from, merge }: Start): Promise<Invocation> {
    const { job, checkout } = this;
    await keepUnsaved(job, checkout);
    const setupFailure = await this.provision(brief, from);
    const keptFiles = await offerKeptFiles(checkout, merge?.ours ?? from);
    const prompt = await promptFor(job.settings, checkout.store, brief, {
      dir: checkout.dir,
      setupFailure,
      keptFiles,
      merge,
    });
    const log = this.openLog(brief);
    const { ctimeMs: startedAtMs } = await stat(join(checkout.dir, '.git', 'HEAD'));
    await checkout.note({ unsaved: { from, patchFile: log.pathOf('leftovers'), startedAtMs } });
    return await this.run(brief, prompt, log);
  }

  /** `setup` has a log of its own, if it has to run. */
  private async provision(brief: WorkerBrief, from: string): Promise<string | undefined> {
    const { job, checkout } = this;
    let log: RunLog | undefined;
    const write = (text: string): void => {
      log ??= new RunLog(job, brief.position.taskId, 'setup', 'setup');
      log.write(text);
    };
    return await provisionForWorker({ job, checkout, place: brief, log: { write } }, from).finally(() => log?.close());
  }

  private openLog({ position, role, agent, run, round }: Brief): RunLog {
    this.log = new RunLog(this.job, position.taskId, `${role} ${agent}`, `run-${run}_round-${round}_${role}_${agent}`);
    return this.log;
  }

  private async run({ position, role, stage, phase, round }: Brief, prompt: string, log: RunLog): Promise<Invocation> {
    const { checkout } = this;
    const assignment = { role, prompt, cwd: checkout.dir, taskId: position.taskId, stage, phase, round };
    this.invocation = await invoke(this.job, this.agent, assignment, log);
    // What a run has made is saved, even if the step is being cancelled.
    checkout.store = checkout.store.withGrace(SAVING_MS);
    if (this.invocation.error) throw this.invocation.error;
    return this.invocation;
  }

  async keepLeftovers(failure: string): Promise<void> {
    const patch = await keepUnsaved(this.job, this.checkout);
    this.log?.write(`[failed: ${failure}]${patch ? `\n[what it left is kept in ${patch}]` : ''}`);
  }

  async end(): Promise<void> {
    await this.log?.close();
    // A function that ignored its signal may still be writing there.
    const straggler = this.invocation?.straggler;
    if (straggler) void straggler.then(() => this.checkout.release());
    else await this.checkout.release();
  }
}
