import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

// A process can leave its group and session, lose its parent and rewrite its environment; a daemon does all four.
// What it keeps is its resource limits. So on Linux a run is marked with a number in the limit on file locks, which
// the kernel has not enforced since 2.4. Other systems do not show limits, and there the mark is in the environment.

const LINUX = process.platform === 'linux';
const GROUP_MARK = 'lastword-group=';

/** The words to put before a command so that it, and all that descends from it, carries `mark`. */
export function markPrefix(mark: string): string[] {
  // bash spells the limit -x, and dash -w.
  const limit = `{ ulimit -Sx ${mark} || ulimit -Sw ${mark}; } 2>/dev/null`;
  return ['/bin/sh', '-c', `${LINUX ? limit : `export LASTWORD_MARK=${mark}`}; exec "$@"`, 'lastword'];
}

/**
 * macOS hides the environment of its own programs, the shell among them. So there a long run's process group also
 * gets a member that only waits, with the mark in its arguments. The run must be the leader of a group of its own.
 * The kernel's rule is in https://github.com/giampaolo/psutil/issues/2084
 */
export function groupMarkPrefix(mark: string, system = process.platform): string[] {
  if (system === 'linux') return [];
  const member = `/bin/sh -c 'while sleep 3600; do :; done' ${GROUP_MARK}${mark} </dev/null >/dev/null 2>&1`;
  return ['/bin/sh', '-c', `(${member} &); exec "$@"`, 'lastword'];
}

/** The marked processes in what `ps -o pid=,pgid=,command=` printed. */
export function markedIn(table: string, mark: string): number[] {
  const rows = [...table.matchAll(/^ *(\d+) +(\d+) (.*)$/gm)].map(([, pid, group, command = '']) => ({
    pid,
    group,
    command,
  }));
  const groups = new Set(
    rows.filter(({ command }) => command.includes(`${GROUP_MARK}${mark}`)).map(({ group }) => group),
  );
  const marked = rows.filter(({ group, command }) => groups.has(group) || command.includes(`LASTWORD_MARK=${mark}`));
  return marked.map(({ pid }) => Number(pid));
}

function procFile(pid: number | string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return ''; // It has just ended.
  }
}

function ps(...args: string[]): string {
  return spawnSync('ps', args, {
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    env: { ...process.env, LC_ALL: 'C', TZ: 'UTC' },
  }).stdout;
}

/** The live processes whose mark starts with `mark`. */
export function markedProcesses(mark: string): number[] {
  if (!LINUX) return markedIn(ps('-axEww', '-o', 'pid=,pgid=,command='), mark);
  const marked = new RegExp(`Max file locks +${mark}`);
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && marked.test(procFile(name, 'limits')))
    .map(Number)
    .filter((pid) => identityOf(pid) !== undefined);
}

/** Names one live process for good, which its id alone does not, since ids are reused. */
export function identityOf(pid: number): string | undefined {
  if (!LINUX) {
    const [state, ...started] = ps('-o', 'state=,lstart=', '-p', String(pid)).trim().split(/\s+/);
    return state && !state.startsWith('Z') ? `${pid}:${started.join('-')}` : undefined;
  }
  const stat = procFile(pid, 'stat');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!stat || fields[0] === 'Z') return undefined;
  return `${pid}:${fields[19]}:${procFile('sys', 'kernel/random/boot_id').trim()}`;
}

export function pidOf(identity: string): number {
  return Number.parseInt(identity, 10);
}

export function isAlive(identity: string): boolean {
  return identityOf(pidOf(identity)) === identity;
}
