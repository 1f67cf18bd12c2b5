import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { parse } from 'shell-quote';
import { findProgram } from '../host/programs.js';

const BUILT_IN = new Set(
  `: . [ [[ } alias break cd command continue done echo esac eval exit export false fi for hash kill printf pwd read
   return set shift source test trap true type ulimit umask unset wait which`.split(/\s+/),
);
/** Words that come before the program. */
const LEAD_IN = /^(\w+=.*|[!{]|if|then|else|elif|while|until|do|time|exec|env|nice|nohup|timeout|-.*|[\d.]+[smh]?)$/s;
/** Up to a line end that is not in quotes. */
const SCRIPT_LINE = /(?:(?<!\S)#.*|\\.|'[^']*'|"(?:\\.|[^"\\])*"|.)+/g;
const ENDS_COMMAND = new Set(['&&', '||', ';', '|', '&', '(', ')']);
/** After one of these, words no longer tell which programs there are, or which are needed. */
const BEYOND_READING =
  /\bPATH=|(?<=^|[;&(]\s*)(\.|source|eval|case) |\b(command -v|which|type|hash) |<<|`|\(\)|\$[({]/m;
/** Unlike `npm ci`, these may put a program on the PATH. */
const MAY_INSTALL =
  /(?<!venv\/bin\/)\b(pipx?3?|go|cargo|gem|apt(-get)?|brew|tool|mise|asdf) install\b| (-g|--global)\b|\bcorepack\b|\bmake\b|\.sh\b/;

export interface MissingProgram {
  program: string;
  line: string;
  /** False where `setup` may install it. */
  certain: boolean;
}

function withoutLeadIn(words: string[]): string[] {
  const program = words.findIndex((word) => !LEAD_IN.test(word));
  return program < 0 ? words : words.slice(program);
}

/** The words of each command in a shell line, from its program on. What a variable fills in is unknown, and reads `$`. */
function commandsIn(line: string): string[][] {
  const commands: string[][] = [];
  for (const part of line.replace(/\\\n/g, ' ').match(SCRIPT_LINE) ?? []) {
    commands.push([]);
    for (const token of parse(part, () => '$')) {
      if (typeof token === 'string') commands.at(-1)?.push(token);
      else if ('op' in token && ENDS_COMMAND.has(token.op)) commands.push([]);
      else if ('op' in token) commands.at(-1)?.push('$');
    }
  }
  return commands
    .map(withoutLeadIn)
    .flatMap((words) =>
      /^(ba)?sh$/.test(words[0] ?? '') && words[1] === '-c' ? [words, ...commandsIn(words[2] ?? '')] : [words],
    );
}

/**
 * The programs that these lines start, and that are not there. They run in order, `setup` first. `workTree` has the
 * repository's files, if this machine does.
 */
export function missingPrograms(lines: string[], env: NodeJS.ProcessEnv, workTree: string | null): MissingProgram[] {
  const missing = new Map<string, MissingProgram>();
  const earlier: string[] = [];
  for (const line of lines) {
    const end = BEYOND_READING.exec(line)?.index;
    const readable = end === undefined ? line : line.slice(0, end).replace(/\S*$/, '');
    for (const [program = '', ...args] of commandsIn(readable)) {
      if (!program || BUILT_IN.has(program) || LEAD_IN.test(program) || /[$~]/.test(program)) continue;
      const isInCheckout = program.includes('/') && !isAbsolute(program);
      // Any earlier program may have made a file in the checkout.
      const isThere = isInCheckout
        ? !workTree || earlier.length > 0 || /\bcd /.test(line) || existsSync(join(workTree, program))
        : findProgram(program, env, '/') !== null;
      const certain = !earlier.some((command) => MAY_INSTALL.test(command));
      if (!isThere) missing.getOrInsert(program, { program, line, certain });
      earlier.push([program, ...args].join(' '));
    }
  }
  return [...missing.values()];
}
