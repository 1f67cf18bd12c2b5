import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CONFIG, embeddedProject } from '../cli/project.ts';
import { MAIN, runCli } from '../support/cli.ts';
import { scratch } from '../support/repository.ts';

test('run follows each round, and its exit status and JSON say how the task stands', async () => {
  const { cli, repo, spawn: spawnCli } = embeddedProject();
  const easy = await cli('run', 'Add a date filter');
  expect(easy.code).toBe(0);
  expect(easy.stdout).toMatch(
    /Task add-a-date-filter-\w+.*at most 23 agent runs.*Round 0.*worker script finished in.*review: approved/s,
  );

  const waiting = await cli('run', 'STUBBORN', '--id', 'hard', '--strategy', 'handoff', '--json');
  expect([waiting.code, waiting.json().hold.assignees]).toEqual([3, ['me@example.com']]);
  expect(waiting.stderr).toContain('blocker F1: Wrong.');
  const shown = (await cli('show', 'hard')).stdout;
  expect(shown).toContain('lastword approve hard --hold 1');
  expect(`${waiting.stderr}${shown}`).not.toContain('\x1b');
  expect((await cli('show', 'har')).stderr).toContain('There is no task "har". Did you mean hard?');
  expect((await cli('diff', 'hard')).stdout).toContain('+round 0\n+round 1\n+round 2\n');
  expect((await cli('diff', 'hard', '--round', '1')).stdout).toContain(' round 0\n+round 1\n');

  expect(await cli('approve', 'hard')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--hold is required'),
  });
  expect(await cli('approve', 'hard', '--hold', '1', '--as', 'stranger')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not an assignee'),
  });
  expect((await cli('request-changes', 'hard', '--hold', '1', '-m', '--json')).stdout).toBe('Accepted.\n');
  expect(await cli('watch', 'hard')).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('round 0, standard fix, as a person asked'),
  });
  await cli('rescope', 'hard', '--hold', '2', '-m', 'Something easy');
  expect((await cli('watch', 'hard')).code).toBe(0);
  expect((await cli('run', 'STUBBORN', '--id', 'hard', '--strategy', 'handoff')).code).toBe(0);
  expect(await cli('run', 'Other', '--id', 'hard')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('another input'),
  });

  expect((await cli('run', 'STUBBORN', '--unattended', '--max-fix-rounds', '0', '--no-respec')).code).toBe(2);
  const cutShort = spawnCli('run', 'STUBBORN');
  cutShort.child.stdout.destroy();
  expect((await cutShort.ended).code).toBe(1);
  expect((await cli('approve', 'hard', '--hold', 'one', '--json')).json()).toEqual({
    error: expect.stringContaining('--hold'),
  });
  const { id } = (await cli('run', 'Later', '--detach', '--json')).json();
  expect((await cli('watch', id, '--json')).json().commit).toBe(repo.git('rev-parse', `lastword/${id}`));
});

test.runIf(process.platform === 'linux')('on a terminal, a hold is shown and the decision asked for', async () => {
  const { cwd, env, cli } = embeddedProject();
  /** Types each answer when its question appears. `script` gives the command a real terminal. */
  const converse = async (args, ...exchanges) => {
    const child = spawn('script', ['-qec', `"${process.execPath}" "${MAIN}" ${args}`, '/dev/null'], {
      cwd,
      env: { ...process.env, ...env },
    });
    const ended = once(child, 'close');
    let screen = '';
    // The last thing that it says needs no answer.
    child.stdin.on('error', () => {});
    child.stdout.on('data', (text) => {
      screen += text;
    });
    for (const [question, answer] of exchanges) {
      await expect.poll(() => screen).toMatch(question);
      screen = '';
      child.stdin.write(`${answer}\r`);
    }
    return (await ended)[0];
  };

  const asked = /decide later: /;
  const code = await converse(
    'run STUBBORN --id hard --max-review-rounds 1',
    [/Why it stopped.*decide later: /s, 'diff'],
    [/\+round 0.*decide later: /s, 're'],
    [asked, 'req'],
    [/Comment: /, 'Try harder'],
    [/hold 2.*decide later: /s, ''],
  );
  expect(code).toBe(3);
  expect(await converse('approve hard', [/Open findings.*approve hold 2\?/s, ''])).toBe(1);
  expect(await converse('approve hard', [/approve hold 2\?/, 'y'], [/lastword watch hard/, ''])).toBe(0);
  expect((await cli('watch', 'hard')).code).toBe(0);
});

// biome-ignore format: a table
test.each([
  ['a mistyped cap flag', CONFIG, ['run', 'Fix it', '--max-reveiw-rounds', '3'], /unknown option '--max-reveiw-rounds'/],
  ['a flag whose dashes an editor joined', CONFIG, ['run', 'Fix it', '—max-review-rounds', '3'], /too many arguments/],
  ['a cap that is no number', CONFIG, ['run', 'Fix it', '--max-review-rounds', 'three'], /--max-review-rounds.*whole number/],
  ['a cap of 0', CONFIG, ['run', 'Fix it', '--max-review-rounds', '0'], /policy.maxReviewRounds/],
  ['an unknown strategy', CONFIG, ['run', 'Fix it', '--strategy', 'harder'], /policy.strategy.*escalate/],
  ['no request', CONFIG, ['run'], /Give the request/],
  ['an empty request', CONFIG, ['run', ' '], /request: must not be empty/],
  ['a missing request file', CONFIG, ['run', '--file', 'gone.md'], /--file: gone.md does not exist/],
  ['a bad id', CONFIG, ['run', 'Fix it', '--id', 'a..b'], /id: must be/],
  ['a missing base', CONFIG, ['run', 'Fix it', '--base', 'gone'], /base: "gone" is not a branch/],
  ['a missing base, with an id', CONFIG, ['run', 'Fix it', '--id', 'one', '--base', 'gone'], /base: "gone" is not a branch/],
  ['an unknown agent', 'policy: { worker: gpt }', ['run', 'Fix it'], /policy.worker: unknown agent "gpt"/],
  ['a reviewer that is not installed', `${CONFIG.replace('agents:', 'agents:\n  gone: { command: [no-such-program] }')}  stages: [{ name: review, reviewers: [gone] }]`, ['run', 'Fix it'], /gone needs the program "no-such-program"/],
  ['an unknown key', 'chekcs: [npm test]', ['run', 'Fix it'], /lastword.yaml: chekcs: unknown key/],
  ['a bad configuration, to up', 'concurrency: many', ['up'], /lastword.yaml: concurrency:/],
])('%s gives one clear error, and starts nothing', async (_, config, args, message) => {
  const { cli, env } = embeddedProject(config);
  const { code, stderr } = await cli(...args);
  expect([code, stderr.match(/^error: /gm)?.length]).toEqual([1, 1]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(readdirSync(env.LASTWORD_STATE_DIR)).toEqual([]);
});

test.each([['init'], ['run', 'Fix it'], ['list']])('outside a git repository, %s says so', async (...args) => {
  const { code, stderr } = await runCli(args, { cwd: scratch(), env: { LASTWORD_STATE_DIR: scratch() } });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: .* is not a git repository.*\n$/)]);
});
