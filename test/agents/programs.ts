import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { logFiles, NOBODY } from '../failures/support.ts';
import { writeFiles } from '../support/repository.ts';
import { world } from '../support/world.ts';
import { scriptedModel } from './model.ts';

export const PROGRAMS = ['claude', 'codex'];
export const KEY = 'dummy-key-0123456789';

export const DONE = { reply: { summary: 'Done.' } };
export const APPROVE = { reply: { verdict: 'approved', summary: 'Good.' } };

const LOGINS = {
  claude: (url) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  }),
  codex(url, home) {
    const config = `model_provider = "scripted"
[analytics]
enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
`;
    writeFiles(home, { '.codex/config.toml': config });
    return { OPENAI_API_KEY: KEY };
  },
};

/** A real program with a home and a scripted model of its own. `agent` is its entry in the configuration. */
export async function program(use, steps, { env, ...settings } = {}) {
  const model = await scriptedModel(steps);
  // Beside the temporary folder and not in it, where Codex refuses to keep its helpers.
  const home = mkdtempSync(join(process.env.HOME, use));
  const agent = { use, backoff: '1s', ...settings, env: { HOME: home, ...LOGINS[use](model.url, home), ...env } };
  return { ...model, home, agent, results: () => model.requests.at(-1).results };
}

/** Takes one task to its end, with nobody to hold it for. */
export async function runTask({ coder, critic, agents, config, files, input }) {
  const given = await world({
    files,
    agents,
    config: { sandbox: true, ...config, agents: { coder: coder?.agent, critic: critic?.agent } },
  });
  const task = await given.start({ ...NOBODY, ...input });
  const result = await task.result();
  if (result.usage.runs === 0) throw new Error(`No agent ran: ${result.outcome}`);
  return {
    ...given,
    task,
    result,
    transcripts: logFiles(given.stateDir, task, '.log').join(''),
    committed: given.repo.git('ls-tree', '-r', '--name-only', result.commit).split('\n'),
  };
}
