import { basename, isAbsolute } from 'node:path';
import { INTERPRETER } from '../../host/programs.js';

/** After one of these an interpreter takes code, and what follows is that code's data. */
const INLINE_CODE = /^(-\w*[cemp]|--eval|--print)$/;

/** The files that a command runs, if it names them in full. Files that it is merely given are not among them. */
export function scriptsOf([program = '', ...args]: readonly string[]): string[] {
  const own = isAbsolute(program) ? [program] : [];
  if (!INTERPRETER.test(basename(program))) return own;
  const at = args.findIndex((arg) => INLINE_CODE.test(arg) || !/^(-|run$)/.test(arg));
  const [first = '', next = ''] = at < 0 ? [] : args.slice(at);
  if (first === '-c' && program.endsWith('sh')) return [...own, ...commandsIn(next).flatMap(scriptsOf)];
  return isAbsolute(first) ? [...own, first] : own;
}

/** The words of each command in a shell line. What needs more of the shell than quotes is not understood, and so not shown. */
function commandsIn(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of line.matchAll(/[;&|()\n]|(?:'[^']*'|"[^"]*"|[^\s;&|()'"])+/g)) {
    const words = commands.at(-1) as string[];
    if (/^[;&|()\n]$/.test(token)) commands.push([]);
    else if (words.length > 0 || !/^(\w+=|exec$)/.test(token))
      words.push(token.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
  }
  return commands;
}
