import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, afterEach, beforeAll, expect, vi } from 'vitest';
import { makeRepository, repositoryAt, scratch } from '../support/repository.ts';
import { world } from '../support/world.ts';
import { startHost } from './hosts.ts';
import { startProxy } from './proxy.ts';

export const LEAD = 'lead@example.com';
export const REVIEW = { name: 'review', reviewers: ['critic'] };
export const CI = { name: 'ci', ci: true };
export const SIGN_OFF = { name: 'sign-off', approvers: [LEAD] };

/** Not the usual helper, which would block the servers in this process. */
const git = (cwd, ...args) => promisify(execFile)('git', args, { cwd });

/** One forge for the tests of a file. Returns the function that gives a test its own repository on it. */
export function useForge(type) {
  let host;
  beforeAll(async () => {
    host = await startHost(type);
  });
  afterAll(() => host?.stop());
  afterEach(() => {
    vi.unstubAllEnvs();
    expect(host.server.violations?.splice(0) ?? []).toEqual([]);
  });
  return (options) => shopOn(host, options);
}

/** A `world` whose repository is a clone of one on the forge or, with `byUrl`, is that one. */
async function shopOn(
  host,
  { stages = [REVIEW, SIGN_OFF], policy, forge, config, byUrl, as = 'bot', files, ...options } = {},
) {
  const [remote, proxy] = [await host.addRepository(), await startProxy(host.server.url)];
  const repo = makeRepository(files);
  const cloneUrl = `${proxy.url}/acme/${remote.name}.git`;
  await git(repo.dir, 'push', remote.pushUrl, 'main');
  repo.git('remote', 'add', 'origin', cloneUrl);
  repo.git('update-ref', 'refs/remotes/origin/main', 'main');
  const { token } = host.users[as];
  vi.stubEnv('SHOP_BOT', token);
  const settings = { type: host.type, token: '${SHOP_BOT}', people: { [LEAD]: 'lead' }, pollEvery: '500ms', ...forge };
  const made = await world({
    ...options,
    repo,
    config: { ...(byUrl && { repo: cloneUrl }), forge: settings, policy: { stages, ...policy }, ...config },
  });
  const polls = () => proxy.calls.filter((call) => /pulls\?state=all.*page=1$/.test(call)).length;

  /** A person's own fresh clone. */
  async function clone(branch = 'main') {
    const dir = join(scratch(), 'clone');
    await git('/', 'clone', '--quiet', '--branch', branch, remote.pushUrl, dir);
    return { ...repositoryAt(dir), push: () => git(dir, 'push', '--force', 'origin', branch) };
  }

  return {
    ...made,
    host,
    remote,
    proxy,
    token,
    clone,
    start: (input) => made.start({ responsibleUserId: LEAD, ...input }),
    /** Returns once a whole poll has come and gone. */
    async polled() {
      const before = polls();
      await expect.poll(polls).toBeGreaterThan(before + 1);
    },
    /** Does something that no poll sees half done. */
    async betweenPolls(action) {
      const before = proxy.calls.length;
      proxy.meddle = (call) => (call.includes('state=all') ? { status: 503 } : undefined);
      await expect.poll(() => proxy.calls.slice(before).some((call) => call.includes('state=all'))).toBe(true);
      await action();
      proxy.meddle = () => undefined;
    },
  };
}

/** The state once the task waits for CI on a commit other than `after`. */
export async function inCi(task, after) {
  let state;
  const isWaiting = async () => {
    state = await task.state().catch(() => undefined);
    return state?.commit !== after && (state?.hold?.detail ?? state?.outcome ?? state?.now);
  };
  await expect.poll(isWaiting, { interval: 200 }).toEqual(expect.stringContaining('Waiting for CI'));
  return state;
}
