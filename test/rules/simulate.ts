import { resolvePolicy } from '../../contract/index.js';
import { advance } from '../../workflows/rules/advance.js';
import { briefFor } from '../../workflows/rules/briefs.js';
import { newTask } from '../../workflows/rules/new-task.js';
import { stateOf } from '../../workflows/rules/views.js';

const USAGE = { ms: 60_000, inputTokens: 10, outputTokens: 1, usd: 1 };
const MOST_STEPS = 20_000;

export const rejects = (message = 'Wrong', id) => ({
  verdict: 'needs_work',
  summary: '',
  findings: [{ id, severity: 'blocker', message }],
});
export const approval = { verdict: 'approved', summary: '' };
export const failure = (kind, more = {}) => ({ failure: { kind, message: 'scripted', ...more } });

/**
 * Drives the rules alone, with no server and no git. A worker answers with `files`, a name for what it left: "base"
 * is the base's, one that starts with "protected" touches a protected path, and none leaves them as they were.
 */
export class Simulation {
  trace = [];
  briefs = [];
  now = Date.UTC(2030, 0);
  commits = 0;
  /** What the next look at the branch finds. */
  news = null;

  constructor({ policy = {}, input = {}, worker, reviewer, architect, checks, retry = {} } = {}) {
    this.policy = resolvePolicy({ worker: 'coder', stages: [{ name: 'review', reviewers: ['critic'] }] }, policy);
    this.agents = {
      worker: worker ?? (({ run }) => ({ files: `files ${run}` })),
      reviewer: reviewer ?? (({ run }) => rejects(`Problem ${run}`)),
      architect: architect ?? (() => ({ spec: 'New spec' })),
    };
    this.checks = checks;
    this.retry = { attempts: 3, backoffMs: 1000, fallback: null, ...retry };
    this.task = newTask('task', { request: 'Request', responsibleUserId: 'lead', ...input }, this.now);
    this.settle();
  }

  get state() {
    return stateOf(this.task);
  }

  get runs() {
    return this.trace.join(' ');
  }

  signal(name, payload) {
    this.task = advance(this.task, { kind: 'signal', name, payload }, this.now);
    return this.settle();
  }

  /** A decision by the first assignee, on the open hold. */
  decide(name, fields) {
    const { number, assignees } = this.state.hold;
    return this.signal(name, { by: assignees[0], hold: number, ...fields });
  }

  settle() {
    for (let steps = 0; this.task.step.kind !== 'hold' && this.task.step.kind !== 'done'; steps++) {
      if (steps > MOST_STEPS) throw new Error('The loop does not end');
      const { turn, seq } = this.task;
      for (const outcome of this.outcomes())
        this.task = advance(this.task, { kind: 'outcome', turn, outcome }, this.now);
      const stalled = this.task.events.slice(seq).some(({ source }) => source === 'stall');
      if (stalled) this.trace.push(`${this.trace.pop()}*`);
    }
    return this;
  }

  snapshot(files) {
    const change = { files: Number(files !== 'base'), insertions: 0, deletions: 0 };
    const protectedPaths = files.startsWith('protected') ? ['ci.yml'] : [];
    return { commit: String(++this.commits).padStart(40, 'c'), tree: files, change, protectedPaths, touchedTests: [] };
  }

  outcomes() {
    const { step, position } = this.task;
    switch (step.kind) {
      case 'prepare': {
        const base = this.snapshot('base');
        const head = step.input.branch ? this.snapshot('existing') : base;
        return [
          {
            kind: 'prepared',
            policy: this.policy,
            position: { ...position, base, head },
            hasChecks: !!this.checks,
            notifyOn: [],
          },
        ];
      }
      case 'agents':
        return step.panel.seats
          .filter(({ state }) => state.kind === 'running')
          .map((seat) => this.run(briefFor(this.task, step.panel.role, seat)));
      case 'check':
        return [
          {
            kind: 'checked',
            output: 'Failed',
            report: { commit: position.head.commit, passed: this.checks(this.task), results: [] },
          },
        ];
      case 'wait':
        this.now = step.untilMs;
        return [{ kind: 'slept' }];
      default: {
        const { news } = this;
        this.news = null;
        return [{ kind: 'synced', news, notifyOn: [] }];
      }
    }
  }

  run(brief) {
    const { role, run, agent, phase, round, position } = brief;
    const { files = brief.startOver ? 'base' : position.head.tree, failure, ...reply } = this.agents[role](brief);
    const ran = (result) => ({ kind: 'ran', by: { run, role, agent }, result: { usage: USAGE, ...result } });
    this.briefs.push(brief);
    if (failure) return ran({ kind: 'failed', failure, retry: this.retry });
    this.trace.push({ reviewer: 'R', architect: 'A' }[role] ?? `${phase[0]}${round}`);
    if (role !== 'worker') return ran({ kind: role === 'reviewer' ? 'reviewed' : 'designed', reply });
    return ran({
      kind: 'worked',
      reply: { summary: '', ...reply },
      head: files === position.head.tree ? position.head : this.snapshot(files),
    });
  }
}
