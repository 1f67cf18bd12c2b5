import type { DecisionName } from '../contract/index.js';

export function indent(text: string, prefix = '  '): string {
  return text.replace(/^(?=.)/gm, prefix);
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 10);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The command line's word for a decision. */
export function commandOf(signal: DecisionName): string {
  return signal === 'requestChanges' ? 'request-changes' : signal;
}
