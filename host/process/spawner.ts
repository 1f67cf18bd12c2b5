// A small process that does for a Temporal worker what would block it. It ends when the worker
// does, and not before: a signal to the whole process group must leave it there for the steps that
// are draining.
import { ERRANDS, type Errand } from './errands.js';

for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => {});

export default function serve({ name, argument }: { name: Errand; argument: never }): unknown {
  return ERRANDS[name](argument);
}
