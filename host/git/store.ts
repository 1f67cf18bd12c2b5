import { join } from 'node:path';
import pRetry from 'p-retry';
import type { Revision } from '../../contract/index.js';
import { messageOf } from '../../text/words.js';
import { onAbort, untilAborted } from '../abort.js';
import { writeAtomically } from '../files.js';
import { GitError, isRefusedLogin, PushRefusedError, RefMovedError, RemoteError } from './errors.js';
import { type GitOptions, type GitResult, runGit } from './git.js';
import { linkedWorktrees } from './layout.js';
import { LOOK_UP, objectIn } from './name-reader.js';
import { configVariables, type Remote, remoteRef } from './remote.js';
import { openRepository, type Repository, type RepositoryLocation } from './repository.js';

const REMOTE_WAIT_MS = 3 * 60 * 1000;
const REMOTE_TIMEOUT_MS = 30 * 60 * 1000;

/** A local repository's work does not wait for its forge: a slow one is given this long, and then left alone. */
export const GLANCE_MS = 10_000;
const LEAVE_ALONE_MS = 2 * 60 * 1000;

/** Whoever a store works for. An activity's `Job` is one. */
export interface Caller {
  /** Ends the git that is running, and fails every later call. */
  signal: AbortSignal;
  report(who: string, doing: string): void;
  /** Someone is waiting at a terminal, so a remote that is down is not tried again. */
  once?: boolean;
}

export async function openStore(
  {
    repo,
    stateDir,
    forge,
  }: { repo: RepositoryLocation; stateDir: string; forge?: { remote(): Promise<Remote> } | null },
  caller: Caller,
): Promise<Store> {
  return new Store(await untilAborted(caller.signal, openRepository(repo, stateDir)), caller, await forge?.remote());
}

/**
 * Where a task's commits and branch live. For a path that is the repository itself, so nothing is copied. For a URL it
 * is a private mirror, and the remote is the truth that workers on different hosts share.
 */
export class Store {
  constructor(
    private readonly repository: Repository,
    private readonly caller: Caller,
    readonly remote?: Remote,
    readonly url = repository.url,
  ) {}

  /** For a path with a forge: the same objects, with `fetch` and `moveRef` reaching the forge. */
  atRemote(caller = this.caller): Store | undefined {
    return this.remote && !this.url
      ? new Store(this.repository, { ...caller, once: true }, this.remote, this.remote.url)
      : undefined;
  }

  /** Holds the objects. */
  get commonDir(): string {
    return this.repository.commonDir();
  }

  /** The user's working tree or, where there is none, the git folder. */
  get home(): string {
    return this.repository.home();
  }

  /** The same store, for saving work. Its calls are ended only `graceMs` after the caller has been cancelled. */
  withGrace(graceMs: number): Store {
    const late = new AbortController();
    const { signal } = this.caller;
    onAbort(signal, () => setTimeout(() => late.abort(signal.reason), graceMs).unref());
    return new Store(this.repository, { ...this.caller, signal: late.signal, once: true }, this.remote, this.url);
  }

  run(args: readonly string[], options: Partial<GitOptions> = {}): Promise<GitResult> {
    const gitDir = this.repository.gitDir();
    const env = { GIT_DIR: gitDir, ...(this.url && this.remote && configVariables(this.remote)), ...options.env };
    return runGit(args, { cwd: gitDir, signal: this.caller.signal, ...options, env });
  }

  async git(args: readonly string[], options?: Partial<GitOptions>): Promise<string> {
    return (await this.run(args, options)).stdout.replace(/\n$/, '');
  }

  /** The object that each name stands for, if any. Unlike `for-each-ref`, it is no slower among 10,000 branches. */
  async lookUp(...names: string[]): Promise<(string | undefined)[]> {
    return (await this.git(LOOK_UP, { input: `${names.join('\n')}\n` })).split('\n').map(objectIn);
  }

  /** The same, for the engine's own names, through a git that all tasks share. A name from a user could end it. */
  lookUpOften(...names: string[]): Promise<(string | undefined)[]> {
    return this.repository.names.ask(names, this.caller.signal);
  }

  async resolve(name: string): Promise<Revision | undefined> {
    const [commit, tree] = await this.lookUp(`${name}^{commit}`, `${name}^{tree}`);
    return commit && tree ? { commit, tree } : undefined;
  }

  /** The work tree that has `ref` checked out, if any. */
  async checkedOutIn(ref: string): Promise<string | undefined> {
    if (this.url) return undefined;
    // Nearly always no work tree is even at its commit, which takes no new process to find out.
    const linked = linkedWorktrees(this).map(({ name }) => `worktrees/${name}/HEAD`);
    const [tip, ...commits] = await this.lookUpOften(ref, 'main-worktree/HEAD', ...linked);
    if (!commits.includes(tip)) return undefined;

    const worktrees = (await this.git(['worktree', 'list', '--porcelain'])).split('\n\n');
    const found = worktrees.find((fields) => fields.split('\n').includes(`branch ${ref}`));
    return found && /^worktree (.*)/.exec(found)?.[1];
  }

  async isAncestor(older: string, newer: string): Promise<boolean> {
    return (await this.run(['merge-base', '--is-ancestor', older, newer], { allow: [1, 128] })).code === 0;
  }

  async mergeBase(a: string, b: string): Promise<string | undefined> {
    return (await this.git(['merge-base', a, b], { allow: [1] })) || undefined;
  }

  /** The branch that the repository has checked out, or `HEAD` where that is detached. */
  async defaultBranch(): Promise<string> {
    const { stdout } = this.url
      ? await this.runOnRemote(['ls-remote', '--symref', '--', this.url, 'HEAD'])
      : await this.run(['symbolic-ref', '--quiet', 'HEAD'], { allow: [1] });
    return /refs\/heads\/(\S+)/.exec(stdout)?.[1] ?? 'HEAD';
  }

  /** What the relative URL of a submodule starts from. */
  async origin(): Promise<string> {
    const fallback = this.commonDir.replace(/\/\.git$/, '');
    return this.url ?? (await this.git(['config', '--default', fallback, 'remote.origin.url']));
  }

  async fetch(): Promise<void> {
    if (!this.url) return await this.glanceAtRemote();
    const isMirror = !!this.repository.url;
    if (isMirror) await this.matchObjectFormat(this.url);
    const refspecs = isMirror
      ? ['heads', 'tags', 'lastword'].map((kind) => `+refs/${kind}/*:refs/${kind}/*`)
      : [`+refs/heads/*:${remoteRef('*')}`];
    const args = [
      'fetch',
      '--quiet',
      '--prune',
      '--no-write-fetch-head',
      ...(isMirror ? [] : ['--no-tags']),
      '--',
      this.url,
      ...refspecs,
    ];
    const fetch = (): Promise<GitResult> => this.run(args, { timeoutMs: REMOTE_TIMEOUT_MS });
    await this.waitOutOutage(() => untilAborted(this.caller.signal, this.repository.oneFetchAtATime(fetch)));
    this.repository.slowUntilMs = 0;
  }

  private async glanceAtRemote(): Promise<void> {
    if (!this.remote || Date.now() < (this.repository.slowUntilMs ?? 0)) return;
    const late = AbortSignal.timeout(GLANCE_MS);
    const signal = AbortSignal.any([this.caller.signal, late]);
    // The steps that need the forge say what is wrong with it.
    await this.atRemote({ signal, report() {} })
      ?.fetch()
      .catch(() => {});
    this.caller.signal.throwIfAborted();
    if (late.aborted) this.repository.slowUntilMs = Date.now() + LEAVE_ALONE_MS;
  }

  /** A mirror is made before the remote is asked, and git cannot fetch SHA-256 ids into one that has SHA-1's. */
  private async matchObjectFormat(url: string): Promise<void> {
    this.repository.hasFetched ||= (await this.git(['for-each-ref', '--count=1'])) !== '';
    if (this.repository.hasFetched) return;
    const { stdout } = await this.runOnRemote(['ls-remote', '--heads', '--', url]);
    const format = '[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = sha256\n';
    if (/^[0-9a-f]{64}\s/.test(stdout)) await writeAtomically(join(this.commonDir, 'config'), format);
  }

  /**
   * Points `ref` at `commit`, or deletes it. With `from` (empty for a new ref) it is a
   * compare-and-swap, and losing it is a `RefMovedError`. A remote's refusal is a `PushRefusedError`.
   */
  async moveRef(ref: string, commit: string | null, from?: string): Promise<void> {
    const { url } = this;
    const { code, stderr } = await (url ? this.push(url, ref, commit, from) : this.updateRef(ref, commit, from));
    if (code === 0) return;
    const now = (await (url ? this.remoteTip(ref) : this.lookUp(ref).then(([id]) => id))) ?? '';
    // Someone else made the very same move.
    if (now === (commit ?? '')) return;
    const refusal = url ? PushRefusedError : GitError;
    const Failure = from !== undefined && now !== from ? RefMovedError : refusal;
    throw new Failure(url ? 'push' : 'update-ref', stderr.trim());
  }

  private updateRef(ref: string, commit: string | null, from?: string): Promise<GitResult> {
    const move = [...(commit ? [ref, commit] : ['-d', ref]), ...(from === undefined ? [] : [from])];
    return this.run(['update-ref', '-m', 'lastword', ...move], { allow: [1, 128] });
  }

  private push(url: string, ref: string, commit: string | null, from?: string): Promise<GitResult> {
    const lease = from === undefined ? [] : [`--force-with-lease=${ref}:${from}`];
    const args = ['push', '--quiet', '--no-verify', '--no-follow-tags', ...lease, '--', url, `${commit ?? ''}:${ref}`];
    // Status 1 is the remote's answer, which waiting would not change.
    return this.runOnRemote(args, [1]);
  }

  async remoteTip(ref: string): Promise<string | undefined> {
    const lines = (await this.runOnRemote(['ls-remote', '--', this.url ?? '', ref])).stdout.split('\n');
    return lines.map((line) => line.split('\t')).find(([, name]) => name === ref)?.[0];
  }

  private runOnRemote(args: string[], allow?: number[]): Promise<GitResult> {
    return this.waitOutOutage(() => this.run(args, { allow, timeoutMs: REMOTE_TIMEOUT_MS }));
  }

  private async waitOutOutage<T>(call: () => Promise<T>): Promise<T> {
    const { signal, report, once } = this.caller;
    try {
      return await pRetry(call, {
        retries: once ? 0 : Number.POSITIVE_INFINITY,
        shouldRetry: ({ error }) => error instanceof GitError && !isRefusedLogin(error),
        maxRetryTime: REMOTE_WAIT_MS,
        minTimeout: 250,
        maxTimeout: 5000,
        signal,
        onFailedAttempt: ({ error }) => report('git', `waiting for the remote: ${error.message}`),
      });
    } catch (cause) {
      signal.throwIfAborted();
      throw new RemoteError(`repo: the remote cannot be used: ${messageOf(cause)}`, { cause });
    }
  }
}
