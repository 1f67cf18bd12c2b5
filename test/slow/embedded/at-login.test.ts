import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, realpathSync, renameSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pidsOf } from '../../cli/background.ts';
import { embeddedProject } from '../../cli/project.ts';
import { scratch } from '../../support/repository.ts';

describe.runIf(process.platform === 'linux')('up --at-login', () => {
  async function installed() {
    const project = embeddedProject();
    const cwd = `${project.cwd} 100% "$HOME"`;
    renameSync(project.cwd, cwd);
    const home = scratch();
    const cli = project.cliAt(cwd, {
      XDG_CONFIG_HOME: home,
      MODEL_KEY: 'sk-not-to-be-stored',
      LASTWORD_STATE_DIR: relative(cwd, project.env.LASTWORD_STATE_DIR),
    });
    const { atLogin: unit } = (await cli('up', '--at-login', '--json')).json();
    return { ...project, cli, home, unit };
  }

  test.runIf(existsSync('/usr/bin/systemd-analyze'))(
    'writes a unit that systemd accepts, enabled and with no secret',
    async () => {
      const { unit } = await installed();
      const env = { PATH: process.env.PATH, XDG_RUNTIME_DIR: scratch(), HOME: scratch() };
      const { status, stderr } = spawnSync('systemd-analyze', ['--user', 'verify', unit], { env, encoding: 'utf8' });
      expect([status, stderr.includes(basename(unit))], stderr).toEqual([0, false]);
      expect(realpathSync(join(dirname(unit), 'default.target.wants', basename(unit)))).toBe(unit);
      expect(readFileSync(unit, 'utf8')).not.toContain('sk-not');
    },
  );

  test("the unit's commands start and stop the same server, with next to no environment", async () => {
    const project = await installed();
    await project.cli('down');
    const run = (key) => {
      const line = new RegExp(`^${key}=(.*)`, 'm').exec(readFileSync(project.unit, 'utf8'))[1];
      const [program, ...args] = line
        .match(/"(\\.|[^"\\])*"/g)
        .map((word) => JSON.parse(word).replace(/([$%])\1/g, '$1'));
      execFileSync(program, args, { cwd: '/', env: { HOME: project.home }, stdio: 'pipe' });
      return pidsOf(project, 'worker').length;
    };
    expect([run('ExecStart'), run('ExecStop')]).toEqual([1, 0]);
  });

  test('is undone by --no-at-login, which starts nothing', async () => {
    const project = await installed();
    await project.cli('down');
    expect((await project.cli('up', '--no-at-login')).code).toBe(0);
    expect(readdirSync(dirname(project.unit), { recursive: true })).toEqual(['default.target.wants']);
    expect(pidsOf(project, 'worker')).toEqual([]);
  });
});
