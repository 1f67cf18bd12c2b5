import { createInterface } from 'node:readline/promises';
import { accountOf, type DecisionName, type TaskState } from '../client/index.js';
import { commandOf } from '../text/index.js';

export function onTerminal(): boolean {
  return process.stdin.isTTY === true && process.stdout.isTTY === true;
}

/** Ctrl-C, Ctrl-D and `signal` answer with nothing. */
export async function ask(question: string, signal?: AbortSignal): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.on('close', () => resolve('')));
  try {
    return (await Promise.race([terminal.question(question, { signal }).catch(() => ''), closed])).trim();
  } finally {
    terminal.close();
  }
}

/** The fields that a person types, and how to ask for each. */
const QUESTIONS: Record<string, string> = { comment: 'Comment', request: 'The new request', to: 'To whom' };

export interface Answer {
  signal: DecisionName;
  fields: Record<string, string>;
}

/** Asks for a decision. Nothing is chosen by default: an empty answer leaves the hold open. */
export async function askDecision(
  state: TaskState,
  showDiff: () => Promise<void>,
  signal: AbortSignal,
): Promise<Answer | undefined> {
  const { choices } = accountOf(state);
  for (;;) {
    const typed = (
      await ask(
        `\n${choices.map(({ signal }) => commandOf(signal)).join(', ')}, diff, or Enter to decide later: `,
        signal,
      )
    ).toLowerCase();
    if (!typed) return undefined;
    const [choice, ...others] = choices.filter(({ signal }) => commandOf(signal).startsWith(typed));
    if ('diff'.startsWith(typed)) await showDiff();
    if (!choice || others.length > 0) continue;

    const [field, question] = Object.entries(QUESTIONS).find(([name]) => name in choice.payload) ?? [];
    if (!field) return { signal: choice.signal, fields: {} };
    const text = await ask(`${question}: `, signal);
    if (signal.aborted) return undefined;
    if (text) return { signal: choice.signal, fields: { [field]: text } };
    if (choice.signal === 'resume') return { signal: choice.signal, fields: {} };
  }
}
