import { execFileSync } from 'node:child_process';

export const now = () => new Date().toISOString().replace(/\.\d+/, '');

let ids = 1000;
export const nextId = () => ++ids;

const IDENTITY = ['-c', 'user.name=GitHub', '-c', 'user.email=noreply@example.com'];
const CLOSES = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +(?:#|GH-|\S+\/issues\/)(\d+)/gi;

/** One repository of the stand-in: real git, with issues and pull requests in memory. */
export class Repository {
  id = nextId();
  /** Pull requests too, which have `pull`. */
  issues = [];
  statuses = [];
  checkRuns = [];
  protection = { approvals: 0, contexts: [] };
  hasDrafts = true;
  /** GitHub works out in the background whether a pull request can be merged. */
  knowsMergeable = true;

  constructor(name, dir, url, rights) {
    Object.assign(this, { name, dir, url, rights });
    execFileSync('git', ['init', '--quiet', '--bare', '--initial-branch=main', dir]);
  }

  git(...args) {
    return execFileSync('git', [...IDENTITY, ...args], { cwd: this.dir, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  tips() {
    const lines = this.git('for-each-ref', '--format=%(refname:strip=2) %(objectname)', 'refs/heads').split('\n');
    return new Map(lines.map((line) => line.split(' ')));
  }

  mayWrite(login) {
    return ['write', 'admin'].includes(this.rights[login]);
  }

  addIssue(user, { title, body = null }, pull) {
    const number = this.issues.length + 1;
    const lists = { labels: [], comments: [], events: [] };
    const issue = {
      number,
      user,
      title,
      body,
      state: 'open',
      updatedAt: now(),
      closedAt: null,
      editedAt: null,
      ...lists,
      pull,
    };
    this.issues.push(issue);
    return issue;
  }

  record(issue, login, event, more) {
    issue.events.push({ id: nextId(), event, actor: { login }, created_at: now(), ...more });
    issue.updatedAt = now();
  }

  setState(issue, state) {
    Object.assign(issue, { state, closedAt: state === 'open' ? null : now(), updatedAt: now() });
  }

  afterPush(login) {
    const tips = this.tips();
    for (const issue of this.issues.filter(({ pull, state }) => pull && state === 'open')) {
      const { pull } = issue;
      const [was, tip] = [pull.head, tips.get(pull.branch)];
      if (!tip) this.setState(issue, 'closed');
      if (!tip || tip === was) continue;
      [pull.head, issue.updatedAt] = [tip, now()];
      if (this.git('merge-base', was, tip) === was) continue;
      this.record(issue, login, 'head_ref_force_pushed', { state_reason: null });
      // Seen on GitHub, and not documented.
      for (const review of pull.reviews) if (review.commit_id === was) review.commit_id = tip;
    }
  }

  files({ base, head }) {
    const range = `${base}...${head}`;
    const patchOf = (path) => this.git('diff', range, '--', path).replace(/^[\s\S]*?(?=^@@)/m, '');
    const paths = this.git('diff', '--name-only', range).split('\n').filter(Boolean);
    return paths.map((filename) => ({ filename, patch: patchOf(filename) }));
  }

  /** By counting the lines that the diff shows. */
  isInDiff(pull, { path, line }) {
    let at = 0;
    const patch = this.files(pull).find(({ filename }) => filename === path)?.patch ?? '';
    return patch.split('\n').some((text) => {
      if (text.startsWith('@@')) at = Number(/\+(\d+)/.exec(text)[1]);
      return /^[ +]/.test(text) && at++ === line;
    });
  }

  isBlocked({ head, reviews }) {
    const verdicts = reviews.filter(({ state, user }) => state !== 'COMMENTED' && this.mayWrite(user.login));
    const last = new Map(verdicts.map(({ user, state }) => [user.login, state]));
    const passes = (name) =>
      this.statuses.findLast(({ sha, context }) => sha === head && context === name)?.state === 'success';
    const approvals = [...last.values()].filter((state) => state === 'APPROVED').length;
    return approvals < this.protection.approvals || !this.protection.contexts.every(passes);
  }

  squash(issue, login, message) {
    const { pull } = issue;
    const tree = this.git('merge-tree', '--write-tree', pull.base, pull.head);
    const commit = this.git('commit-tree', tree, '-p', pull.base, '-m', message);
    this.git('update-ref', `refs/heads/${pull.base}`, commit);
    pull.merge = { by: login, commit };
    this.setState(issue, 'closed');
    for (const [, number] of `${issue.body}\n${message}`.matchAll(CLOSES))
      if (this.issues[number - 1]) this.setState(this.issues[number - 1], 'closed');
    return commit;
  }
}
