#!/usr/bin/env node
import { CommanderError } from 'commander';
import { program } from './program.js';

// A reader that has seen enough, such as `head`, ends the command with the status that it has so far.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? process.exitCode : 1),
);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError && /help|version/.test(error.code)) process.exit(error.exitCode);
  const { fail, useJson } = await import('./output.js');
  if (error instanceof CommanderError) useJson(process.argv.includes('--json'));
  fail(error instanceof CommanderError ? error.message.replace(/^error: /, '') : error);
}
