// A small process that starts git for a Temporal worker. It ends when the worker does, and not before: a signal to the
// whole process group must leave it there for the steps that are draining.
for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => {});

export { spawnGit as default } from './spawn.js';
