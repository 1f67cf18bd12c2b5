#!/usr/bin/env node
import { program } from './program.js';

// A reader that has seen enough, such as `head`, is no error.
process.stdout.on('error', () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  const { fail } = await import('./output.js');
  fail(error);
}
