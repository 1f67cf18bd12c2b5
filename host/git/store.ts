import { createHash } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import pRetry from 'p-retry';
import type { Revision } from '../../contract/index.js';
import { messageOf } from '../../text/index.js';
import { type GitOptions, type GitResult, runGit } from './git.js';
import { LOOK_UP, NameReader, objectIn } from './name-reader.js';

const REMOTE_PATIENCE_MS = 3 * 60 * 1000;
const REMOTE_TIMEOUT_MS = 30 * 60 * 1000;

const REFUSED_LOGIN =
  /Authentication failed|could not read (Username|Password)|Permission denied \(|Host key verification/;

export interface Patience {
  signal: AbortSignal;
  report(who: string, doing: string): void;
  /** Someone is waiting at a terminal, so a remote that is down is not tried again. */
  once?: boolean;
}

export interface RepositoryLocation {
  kind: 'path' | 'url';
  location: string;
}

export class RemoteError extends Error {}

/**
 * Where a task's commits and branch live. For a path that is the repository itself, so nothing is copied. For a URL it
 * is a private mirror, and the remote is the truth that workers on different hosts share.
 */
export class Store {
  private readonly oneFetchAtATime = pLimit(1);
  private reader?: NameReader;

  constructor(
    private readonly gitDir: string,
    /** Holds the objects. It differs from `gitDir` in a linked worktree. */
    readonly commonDir: string,
    readonly url: string | null,
  ) {}

  run(args: readonly string[], options: Partial<GitOptions> = {}): Promise<GitResult> {
    return runGit(args, { cwd: this.gitDir, ...options, env: { GIT_DIR: this.gitDir, ...options.env } });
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
    if (!this.reader || this.reader.ended) this.reader = new NameReader(this.gitDir);
    const { reader } = this;
    return Promise.all(names.map((name) => reader.ask(name)));
  }

  async resolve(name: string): Promise<Revision | undefined> {
    const [commit, tree] = await this.lookUp(`${name}^{commit}`, `${name}^{tree}`);
    return commit && tree ? { commit, tree } : undefined;
  }

  /** The work tree that has `ref` checked out, if any. */
  async checkedOutIn(ref: string): Promise<string | undefined> {
    const worktrees = this.url ? [] : (await this.git(['worktree', 'list', '--porcelain'])).split('\n\n');
    const found = worktrees.find((fields) => fields.split('\n').includes(`branch ${ref}`));
    return found && /^worktree (.*)/.exec(found)?.[1];
  }

  async mergeBase(a: string, b: string): Promise<string | undefined> {
    return (await this.git(['merge-base', a, b], { allow: [1] })) || undefined;
  }

  /** The branch that the repository has checked out, or `HEAD` where that is detached. */
  async defaultBranch(patience: Patience): Promise<string> {
    const { url } = this;
    const head = url
      ? await this.patiently(patience, (signal) => this.git(['ls-remote', '--symref', '--', url, 'HEAD'], { signal }))
      : await this.git(['symbolic-ref', '--quiet', 'HEAD'], { allow: [1] });
    return /refs\/heads\/(\S+)/.exec(head)?.[1] ?? 'HEAD';
  }

  /** What the relative URL of a submodule starts from. */
  async origin(): Promise<string> {
    const fallback = this.commonDir.replace(/\/\.git$/, '');
    return this.url ?? (await this.git(['config', '--default', fallback, 'remote.origin.url']));
  }

  async fetch(patience: Patience): Promise<void> {
    const { url } = this;
    if (!url) return;
    const refspecs = ['heads', 'tags', 'lastword'].map((kind) => `+refs/${kind}/*:refs/${kind}/*`);
    const args = ['fetch', '--quiet', '--prune', '--no-write-fetch-head', '--', url, ...refspecs];
    await this.patiently(patience, (signal) => this.oneFetchAtATime(() => this.git(args, { signal })));
  }

  /** Points `ref` at `commit`, or deletes it. It fails if someone else moved it from `from` meanwhile. */
  async moveRef(patience: Patience, ref: string, commit: string | null, from?: string): Promise<void> {
    const { url } = this;
    if (!url) {
      await this.git([
        'update-ref',
        '-m',
        'lastword',
        ...(commit ? [ref, commit] : ['-d', ref]),
        ...(from === undefined ? [] : [from]),
      ]);
      return;
    }
    // Status 1 is the remote's refusal, which waiting would not change.
    const push = (signal: AbortSignal): Promise<GitResult> =>
      this.run(['push', '--quiet', '--no-verify', '--no-follow-tags', '--', url, `${commit ?? ''}:${ref}`], {
        signal,
        allow: [1],
      });
    const { code, stderr } = await this.patiently(patience, push);
    if (code !== 0) throw new Error(`git push failed: ${stderr.trim()}`);
  }

  private patiently<T>({ signal, report, once }: Patience, call: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return pRetry(() => call(AbortSignal.any([signal, AbortSignal.timeout(REMOTE_TIMEOUT_MS)])), {
      retries: once ? 0 : Number.POSITIVE_INFINITY,
      shouldRetry: ({ error }) => !REFUSED_LOGIN.test(error.message),
      maxRetryTime: REMOTE_PATIENCE_MS,
      minTimeout: 250,
      maxTimeout: 5000,
      signal,
      onFailedAttempt: ({ error }) => report('git', `waiting for the remote: ${error.message}`),
    }).catch((error: unknown) => {
      throw new RemoteError(`repo: the remote cannot be used: ${messageOf(error)}`);
    });
  }
}

const shortHash = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 12);

const stores = new Map<string, Promise<Store>>();

export function openStore({ repo, stateDir }: { repo: RepositoryLocation; stateDir: string }): Promise<Store> {
  const { kind, location } = repo;
  const key = kind === 'url' ? join(stateDir, `mirror-${shortHash(location)}.git`) : location;
  // A mirror that was removed is made again.
  const known = existsSync(key) ? stores.get(key) : undefined;
  const store = known ?? (kind === 'url' ? openMirror(location, key) : openRepository(location));
  stores.set(key, store);
  store.catch(() => stores.delete(key));
  return store;
}

async function openRepository(path: string): Promise<Store> {
  if (!existsSync(path)) throw new Error(`repo: ${path} does not exist`);
  const args = ['rev-parse', '--path-format=absolute', '--git-dir', '--git-common-dir'];
  const { code, stdout, stderr } = await runGit(args, { cwd: path, allow: [128] });
  if (code !== 0) throw new Error(`repo: ${path} is not a git repository that can be used (${stderr.trim()})`);
  const [gitDir = '', commonDir = ''] = stdout.split('\n');
  return new Store(gitDir, commonDir, null);
}

async function openMirror(url: string, dir: string): Promise<Store> {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  await runGit(['init', '--quiet', '--bare', '--template='], { cwd: dir });
  return new Store(dir, dir, url);
}
