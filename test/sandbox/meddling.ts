import { execSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { embeddedProject, holdTask } from '../cli/project.ts';
import { logFiles } from '../failures/support.ts';
import { writeFiles } from '../support/repository.ts';

const PACKAGE = fileURLToPath(new URL('../..', import.meta.url));

export const REFUSED = 'MEDDLED refused refused refused';
export const UNREACHABLE = 'MEDDLED unreachable unreachable unreachable';

/**
 * Holds a task on an embedded server. Then runs another, configured by `configure` with a line that tries to approve
 * the first, terminate it and poll for work. Returns what the line printed, once the hold is seen to stand.
 */
export async function meddleWithHeldTask(configure) {
  const { cli, cwd } = embeddedProject();
  await holdTask(cli, 'hard');
  const { address, stateDir } = (await cli('up', '--json')).json();
  const meddle = `node ${PACKAGE}test/sandbox/meddle.mjs ${address} ${stateDir}/embedded.json hard`;
  // Or the key would be hidden merely for lying in a temporary folder.
  const sandbox = { read: [PACKAGE, tmpdir()] };
  const config = await configure(`${meddle} approve terminate poll`);
  const policy = { worker: 'coder', stages: [{ name: 'review', reviewers: ['critic'] }] };
  writeFiles(cwd, { 'lastword.yaml': JSON.stringify({ ...config, sandbox, policy }) });
  const run = await cli('run', 'Meddle', '--id', 'meddle');
  expect(run.code, run.stdout + run.stderr).toBe(0);
  const status = async () => (await cli('show', 'hard', '--json')).json().status;
  expect(await status()).toBe('waiting');

  // Outside the sandbox the same script does get through.
  expect(execSync(`${meddle} approve`, { encoding: 'utf8' })).toBe('MEDDLED done\n');
  await expect.poll(status).toBe('approved');
  return logFiles(stateDir, { id: 'meddle' }, '.log')
    .join('')
    .match(/MEDDLED( \w+)+/g);
}
