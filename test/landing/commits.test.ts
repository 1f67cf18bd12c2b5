import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import conventional from '@commitlint/config-conventional';
import lint from '@commitlint/lint';
import { expect, test } from 'vitest';
import { approves, changesFiles, inTurn, neverApproves } from '../support/agents.ts';
import { scratch } from '../support/repository.ts';
import { world } from '../support/world.ts';

const LAND = { policy: { land: true } };
const LONG = 'Orders can now be filtered by the day on which they were placed. '.repeat(5);
const words = (more) => (run) => ({ ...changesFiles(run), summary: LONG, ...more });

/** The landed commit, and those of its rounds. */
const commitsOf = (repo, { mergeCommit, commit, baseCommit }) =>
  repo.git('rev-list', mergeCommit, commit, `^${baseCommit}`).split('\n');

test("every commit passes commitlint's conventional rules, is signed off by its author, and has a signature that git verifies", async () => {
  const { start, repo } = await world({
    config: { commit: { author: 'Shop Bot <bot@example.com>', signOff: true, sign: true } },
    agents: {
      coder: inTurn(
        words({
          title: 'feat(orders): filter by date',
          description: `${LONG}\n\nSigned-off-by: Lead <lead@example.com>`,
        }),
        words(),
      ),
      critic: inTurn(neverApproves, approves),
    },
  });
  const key = join(scratch(), 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  writeFileSync(`${key}.allowed`, `bot@example.com ${readFileSync(`${key}.pub`)}`);
  for (const setting of [
    ['gpg.format', 'ssh'],
    ['user.signingKey', key],
    ['gpg.ssh.allowedSignersFile', `${key}.allowed`],
  ])
    repo.git('config', ...setting);

  const commits = commitsOf(repo, await (await start(LAND)).result());
  expect(commits).toHaveLength(3);
  for (const commit of commits) {
    const show = (format) => repo.git('log', '-1', `--format=${format}`, commit);
    expect(await lint(show('%B'), conventional.rules)).toMatchObject({ errors: [], warnings: [] });
    expect(show('%B').match(/^Signed-off-by: .*/gm)).toEqual([`Signed-off-by: ${show('%an <%ae>')}`]);
    expect(show('%G? %GS')).toBe('G bot@example.com');
  }
  expect(repo.git('log', '-1', '--format=%B', 'main')).toMatch(/^feat\(orders\): filter by date\n\nOrders can now/);
});

test("the author is the repository's own identity, and a title stays one line", async () => {
  const { start, repo } = await world({ agents: { coder: words({ title: '--amend\n\nand \u001b[2J more' }) } });
  repo.git('config', 'user.name', 'Shop Keeper');
  repo.git('config', 'user.email', 'keeper@example.com');
  await (await start(LAND)).result();
  expect(repo.git('log', '-1', '--format=%an|%ce|%s', 'main')).toBe(
    'Shop Keeper|keeper@example.com|--amend and \\u001b[2J more',
  );
});

test('a key that cannot sign fails the task before any agent runs', async () => {
  const { start, repo, trace } = await world({ config: { commit: { sign: true } } });
  repo.git('config', 'gpg.program', 'false');
  expect([(await (await start()).result()).outcome, trace()]).toEqual([expect.stringContaining('commit.sign'), '']);
});
