import type { EventType, Phase, PolicyOverrides, Recipe, RetrySettings, Role, RunUsage } from '../contract/index.js';
import type { RepositoryLocation } from '../host/git/repository.js';
import type { Secrets } from '../host/secrets/secrets.js';
import type { WebSettings } from './config/web.js';
import type { ForgeSettings } from './forge/settings.js';

/** The worker's configuration, resolved. Agents' commands and secrets stay here: they never pass through Temporal. */
export interface Settings extends Recipe {
  configPath: string;
  /** The configuration's folder, which relative paths start from. */
  dir: string;
  stateDir: string;
  repo: RepositoryLocation;
  protect: string[];
  /** The configuration, the lessons and the configuration's own scripts, which are always protected. */
  ownFiles: string[];
  commit: CommitSettings;
  agents: Map<string, Agent>;
  policy: PolicyOverrides;
  notify: Target[];
  forge: ForgeSettings | null;
  web: WebSettings;
  lessonFiles: string[];
  /** Values that no agent or check is given. */
  withheld: string[];
  /** Values that one agent is given, and that must not be recorded. */
  agentSecrets: string[];
}

export interface Author {
  name: string;
  email: string;
}

export interface CommitSettings {
  /** Default: the repository's git identity. */
  author?: Author;
  signOff: boolean;
  sign: boolean;
}

export interface ProgramSettings {
  model: string | null;
  args: string[];
  env: Record<string, string>;
}

export type Agent = { name: string; timeoutMs: number; retry: RetrySettings } & (
  | ({ kind: 'claude' | 'codex' } & ProgramSettings)
  | { kind: 'command'; command: string[]; env: Record<string, string> }
  | { kind: 'function'; run: AgentFunction }
);

/** What an agent is given for one run. */
export interface AgentRun {
  role: Role;
  prompt: string;
  /** A private checkout. What a worker leaves in it is committed. */
  cwd: string;
  taskId: string;
  stage: string;
  phase: Phase | 'learn';
  round: number;
  /** Aborts when the task is closed, the run times out or the Temporal worker stops. */
  signal: AbortSignal;
  /** Adds to the transcript. Its last line is shown as what the agent is doing. */
  log(text: string): void;
  /** Sets the run's totals so far. What is never reported stays unknown. */
  reportUsage(usage: Partial<Omit<RunUsage, 'ms'>>): void;
}

/** Returns its role's reply, which is validated like any other. Throws if it could not run. */
export type AgentFunction = (run: AgentRun) => Promise<unknown> | unknown;

export type Target = { name: string; on: EventType[] } & (
  | { kind: 'webhook'; url: string; secret: string | null }
  | { kind: 'slack'; url: string }
  | { kind: 'command'; command: string[] }
);

/** What an activity works with. */
export interface Job {
  settings: Settings;
  signal: AbortSignal;
  secrets: Secrets;
  redact(text: string): string;
  /** Says what is going on, to `watch` and Temporal UI. */
  report(who: string, doing: string): void;
}
