/** The part of a configuration that gets a task approved in its first round, for a worker in another process. */
export const SHELL_AGENTS = {
  agents: {
    coder: { command: ['sh', '-c', 'echo filter > filter.txt'] },
    critic: { command: ['echo', JSON.stringify({ verdict: 'approved', summary: 'Good.' })] },
  },
  policy: { worker: 'coder', stages: [{ name: 'review', reviewers: ['critic'] }] },
};
