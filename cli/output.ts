import { printable } from '../text/escaping.js';
import { messageOf } from '../text/words.js';

let json = false;
let printed = false;

export function useJson(wanted: boolean): void {
  json = wanted;
}

/** With --json, standard output is for the one value alone. */
export function progressStream(): NodeJS.WriteStream {
  return json ? process.stderr : process.stdout;
}

/** A remark beside the command's real output. */
export function notice(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

/** The command's result: `value` with --json, else what `text` makes of it. */
export function print(value: unknown, text: () => string): void {
  printed = true;
  process.stdout.write(`${json ? JSON.stringify(value) : text()}\n`);
}

export function fail(error: unknown): void {
  notice(`error: ${messageOf(error)}`);
  if (json && !printed) print({ error: messageOf(error) }, String);
  process.exitCode = 1;
}
