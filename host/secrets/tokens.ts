import { createRequire } from 'node:module';
import type * as Preset from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';

export interface Secret {
  /** The variable, file or rule that it comes from. Safe to show. */
  kind: string;
  value: string;
}

/** Formats that secretlint lacks, or leaves off. */
const MORE_FORMATS = {
  aws: /\b(?:AKIA|ASIA)(?=[A-Z]*\d)[A-Z0-9]{16}\b/g,
  // Its own rule stops at 99 characters.
  stripe: /\b[sr]k_live_[A-Za-z0-9]{24,}/g,
  anthropic: /\bsk-ant-(?:oat|ort|admin)\d\d-[\w-]{80,}/g,
};

/** Every token is a long word, but for these two, which are known by what stands around them. */
const NEEDS_CONTEXT = /PRIVATE KEY|access_?key/i;
const MIN_TOKEN_LENGTH = 20;
const SPACE = 32;

let scan: ((content: string) => Secret[]) | undefined;

/** The tokens, private keys and URLs with a password that secretlint's recommended rules find. */
export function findTokens(text: string): Secret[] {
  const content = NEEDS_CONTEXT.test(text) ? text : wordsToScan(text);
  if (!content) return [];
  scan ??= loadRules();
  const more = Object.entries(MORE_FORMATS).flatMap(([name, format]) =>
    (content.match(format) ?? []).map((value) => ({ kind: kindOf(name), value })),
  );
  return [...scan(content), ...more];
}

/** The rules are some forty patterns. Most output has nothing that any of them could match. */
function wordsToScan(text: string): string {
  return longWords(text)
    .filter((word) => /[_.@-]|A[KS]IA|dapi/.test(word) && /\d/.test(word))
    .join('\n');
}

/** It looks where a long word would end, and so skips most characters, as a pattern cannot. */
function longWords(text: string): string[] {
  const words: string[] = [];
  for (let start = 0; start + MIN_TOKEN_LENGTH <= text.length;) {
    let at = start + MIN_TOKEN_LENGTH - 1;
    while (at >= start && text.charCodeAt(at) > SPACE) at--;
    if (at < start) {
      for (at = start + MIN_TOKEN_LENGTH; at < text.length && text.charCodeAt(at) > SPACE;) at++;
      words.push(text.slice(start, at));
    }
    start = at + 1;
  }
  return words;
}

function kindOf(rule: string): string {
  return `a credential by the rule "${rule.replace('@secretlint/secretlint-rule-', '')}"`;
}

/** Calls the rules directly: they are synchronous on text, as redaction must be, and secretlint's runner is not. */
function loadRules(): (content: string) => Secret[] {
  const { rules }: typeof Preset = createRequire(import.meta.url)('@secretlint/secretlint-rule-preset-recommend');
  let found: Secret[] = [];
  // One rule lets a comment in the text switch the others off.
  const scanners = rules
    .filter(({ meta }) => !meta.id.endsWith('filter-comments'))
    .map(({ meta, create }) => {
      const context: SecretLintRuleContext = {
        sharedOptions: {},
        createTranslator: () => (id, data) => ({ message: '', messageId: String(id), data }),
        // A report's range can be off. Its message quotes the match, at times beside the name of its type.
        report: ({ message }) => {
          const { typeName: _, ...quoted }: Record<string, unknown> = message.data ?? {};
          for (const value of Object.values(quoted)) found.push({ kind: kindOf(meta.id), value: String(value) });
        },
        ignore: () => {},
      };
      return create(context, {});
    });
  return (content) => {
    found = [];
    for (const scanner of scanners) scanner.file?.({ content, ext: '' } as SecretLintSourceCode);
    return found;
  };
}
