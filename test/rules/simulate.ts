import { resolvePolicy } from '../../contract/index.js';
import { advance } from '../../workflows/rules/advance.js';
import { briefFor } from '../../workflows/rules/briefs.js';
import { ciQuestionOf } from '../../workflows/rules/ci.js';
import { newTask } from '../../workflows/rules/new-task.js';
import { proposingOf } from '../../workflows/rules/pull-request.js';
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

const recipeWith = (checks) => ({
  id: checks.join(),
  setup: null,
  format: [],
  checks: checks.map((run) => ({ run, timeoutMs: 1000 })),
  copy: [],
  cache: [],
  maxFileBytes: 1,
  sandbox: { read: [], write: [], env: [] },
  agentSandboxes: {},
});

/**
 * Drives the rules alone, with no server and no git. A worker answers with `files`, a name for what it left: "base"
 * is the base's, one that starts with "protected" touches a protected path, and none leaves them as they were.
 * `meanwhile` is called while each effect of a step is under way, and may send signals or move the branch.
 */
export class Simulation {
  trace = [];
  briefs = [];
  now = Date.UTC(2030, 0);
  commits = 0;
  /** What the next look at the branch finds, other than one before an agent or a check. */
  nextLook = null;
  /** What a person has done to the repository, which every step finds. */
  branch = { theirs: null, merged: null, stuck: false };
  /** The base branch's tip, if it has moved since the task last merged it. */
  base = null;
  /** What has been put on the base branch. */
  landed = [];
  forgeSteps = [];
  ciQuestions = [];

  constructor(options = {}) {
    const { policy = {}, input = {}, worker, reviewer, architect, checks, retry = {}, meanwhile, forge } = options;
    this.forge = forge;
    /** How the task stands that this one comes after. */
    this.other = options.other;
    this.policy = resolvePolicy({ worker: 'coder', stages: [{ name: 'review', reviewers: ['critic'] }] }, policy);
    this.agents = {
      worker: worker ?? (({ run }) => ({ files: `files ${run}` })),
      reviewer: reviewer ?? (({ run }) => rejects(`Problem ${run}`)),
      architect: architect ?? (() => ({ spec: 'New spec' })),
    };
    this.checks = checks ?? (() => true);
    this.meanwhile = meanwhile;
    this.configureChecks(...(checks ? ['test'] : []));
    this.retry = { attempts: 3, backoffMs: 1000, fallback: null, ...retry };
    this.task = newTask('task', { request: 'Request', responsibleUserId: 'lead', ...input }, this.now);
    this.settle();
  }

  get state() {
    return stateOf(this.task);
  }

  get events() {
    return this.task.log.events;
  }

  get runs() {
    return this.trace.join(' ');
  }

  configureChecks(...lines) {
    this.configured = { kind: 'configured', recipe: recipeWith(lines), notifyOn: [] };
    return this;
  }

  /** A person commits to the branch. */
  commit(files) {
    const { head, base } = this.task.position;
    this.branch.theirs = { parent: head.commit, head: this.snapshot(files), base };
  }

  /** Someone pushes to the base branch. `breaks`: it merges cleanly, and the result fails the checks. */
  moveBase({ conflicts = false, breaks = false } = {}) {
    this.base = { tip: this.snapshot('base'), conflicts, breaks };
  }

  baseStatus(head = this.task.position.head, tries = this.policy.update) {
    const conflicts = tries && this.base?.conflicts && head.tree !== 'base' ? ['shop.js'] : [];
    return { commit: head.commit, tip: this.base?.tip.commit ?? null, conflicts };
  }

  /** As `reopenTask` would, but with no round trip through the result. */
  reopen(signal, fields) {
    const decision = { signal, by: 'lead', ...fields };
    this.task = advance(this.task, { kind: 'reopened', decision }, this.now);
    return this.settle();
  }

  /** Delivers a signal, and takes no step. */
  send(name, payload) {
    this.task = advance(this.task, { kind: 'signal', name, payload }, this.now);
    return this;
  }

  signal(name, payload) {
    return this.send(name, payload).settle();
  }

  /** A decision by the first assignee, on the open hold. */
  decide(name, fields) {
    const { number, assignees } = this.state.hold;
    return this.signal(name, { by: assignees[0], hold: number, ...fields });
  }

  /** Lets the time until the open hold's next reminder pass. */
  remind() {
    this.task = advance(this.task, { kind: 'outcome', turn: this.task.turn, step: 'hold', outcome: null }, this.now);
    return this.settle();
  }

  settle() {
    for (let steps = 0; this.task.step.kind !== 'hold' && this.task.step.kind !== 'done'; steps++) {
      if (steps > MOST_STEPS) throw new Error('The loop does not end');
      const { turn, step, log } = this.task;
      for (const outcome of this.outcomes()) {
        this.meanwhile?.(this);
        this.task = advance(this.task, { kind: 'outcome', turn, step: step.kind, outcome }, this.now);
      }
      const stalled = this.events.slice(log.seq).some(({ source }) => source === 'stall');
      if (stalled) this.trace.push(`${this.trace.pop()}*`);
    }
    return this;
  }

  snapshot(files) {
    return {
      commit: String(++this.commits).padStart(40, 'c'),
      tree: files,
      change: { files: Number(files !== 'base'), insertions: 0, deletions: 0 },
      protectedPaths: files.startsWith('protected') ? ['ci.yml'] : [],
      touchedTests: [],
      touchedChecks: [],
      files: [],
      markers: files.startsWith('markers') ? ['shop.js'] : [],
      skippedStages: this.policy.stages.flatMap(({ name, paths }) => (paths && !files.includes(paths[0]) ? name : [])),
    };
  }

  /** How the branch differs from what the task left, if it does. A person mends each trouble once it is reported. */
  branchChange() {
    const { theirs, merged, stuck } = this.branch;
    const { commit } = this.task.position.head;
    this.branch.stuck = false;
    if (merged) return { kind: 'merged', commit: merged };
    if (stuck) return { kind: 'stuck', detail: 'A stale lock' };
    if (theirs?.parent === commit) return { kind: 'moved', ...theirs };
    this.branch.theirs = null;
    return theirs && theirs.head.commit !== commit ? { kind: 'diverged', detail: 'Diverged', ...theirs } : null;
  }

  outcomes() {
    const { step, position } = this.task;
    const { configured } = this;
    switch (step.kind) {
      case 'prepare': {
        const base = this.snapshot('base');
        const head = step.input.branch ? this.snapshot('existing') : base;
        const start = { ...position, base, head, baseBranch: 'main', onForge: !!this.forge, recipe: configured.recipe };
        return [{ kind: 'prepared', policy: this.policy, position: start, configured }];
      }
      case 'follow':
        return [{ kind: this.other, how: 'was rejected', position: { ...position, head: position.base } }];
      case 'refresh':
        return [configured];
      case 'agents': {
        const change = this.branchChange();
        return step.slots
          .filter(({ state }) => state.kind === 'running')
          .map((slot) => ({ run: slot.run, ...(change ?? this.run(briefFor(this.task, step.role, slot))) }));
      }
      case 'check':
        return [this.branchChange() ?? this.check(position)];
      case 'publish': {
        const { isReady } = proposingOf(this.task);
        const pullRequest = { number: 1, url: 'https://example.com/1' };
        return [
          this.askForge() ??
            this.branchChange() ?? { kind: 'published', pullRequest, isReady, baseStatus: this.baseStatus() },
        ];
      }
      case 'ci':
        this.ciQuestions.push(ciQuestionOf(this.task, step));
        return [this.askForge() ?? { kind: 'passed', names: ['tests'], settleMs: 1000 }];
      case 'land':
        return [(this.forge && this.askForge()) ?? this.branchChange() ?? this.land(position)];
      case 'wait':
        this.now = step.untilMs;
        return [null];
      default: {
        const branch = this.nextLook ?? this.branchChange() ?? { kind: 'current', tip: position.head.commit };
        this.nextLook = null;
        return [{ branch, configured, baseStatus: this.baseStatus() }];
      }
    }
  }

  /** Lets the step's wait pass, and returns the next answer that `forge` has for its kind. */
  askForge() {
    const { kind, atMs = 0, delay } = this.task.step;
    this.now = Math.max(this.now, atMs, delay?.untilMs ?? 0);
    this.forgeSteps.push(kind);
    return this.forge[kind]?.shift();
  }

  check({ head, recipe }) {
    const passed = this.checks(this.task);
    const results = recipe.checks.map(({ run }) => ({ run, passed, failsOnBase: false, ms: 1 }));
    return {
      kind: 'checked',
      output: 'Failed',
      report: { commit: head.commit, passed, results },
      baseStatus: this.baseStatus(),
    };
  }

  land({ head }) {
    if (this.base?.conflicts) return { kind: 'base', baseStatus: this.baseStatus(head, true) };
    if (this.base?.breaks)
      return { kind: 'checked', output: 'Failed', report: { commit: 'landing', passed: false, results: [] } };
    this.landed.push(head.commit);
    return { kind: 'landed', commit: 'landing' };
  }

  run(brief) {
    const { role, run, agent, phase, round, position } = brief;
    const merges = !!this.base && (brief.merge === 'always' || (brief.merge === 'on_conflict' && this.base.conflicts));
    const baseStatus = this.baseStatus();
    if (role === 'reviewer' ? baseStatus.conflicts.length > 0 : role === 'worker' && phase === 'merge' && !merges)
      return { kind: 'base', baseStatus };
    const answer = this.agents[role](brief);
    if (answer.kind === 'stuck') return answer;
    const { files = brief.startOver ? 'base' : position.head.tree, leftOut = [], failure, ...reply } = answer;
    const ran = (result) => ({
      kind: 'ran',
      by: { run, role, agent },
      result: { usage: USAGE, baseStatus: this.baseStatus(result.head), ...result },
    });
    this.briefs.push(brief);
    if (failure) return ran({ kind: 'failed', failure, retry: this.retry });
    this.trace.push({ reviewer: 'R', architect: 'A' }[role] ?? `${phase[0]}${round}`);
    if (role !== 'worker') return ran({ kind: role === 'reviewer' ? 'reviewed' : 'designed', reply });
    const head = files === position.head.tree && !merges ? position.head : this.snapshot(files);
    const merged = merges ? { base: this.base.tip, lastMerge: null } : undefined;
    if (merges) this.base = null;
    return ran({ kind: 'worked', reply: { summary: '', ...reply }, head, merged, leftOut, ignoredFiles: [] });
  }
}
