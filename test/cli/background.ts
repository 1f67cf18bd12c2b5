import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { scratch } from '../support/repository.ts';

const KINDS = { temporal: 'start-dev', worker: 'background-worker.js', namespace: '--unshare-net', gate: 'daemon.js' };

/** The live processes whose command line names `dir`, as `ps` has them. */
export function processesIn(dir) {
  return execFileSync('ps', ['-axww', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: 2 ** 28 })
    .split('\n')
    .filter((line) => line.includes(dir))
    .map((line) => ({
      pid: Number.parseInt(line, 10),
      kind: Object.keys(KINDS).find((kind) => line.includes(KINDS[kind])),
    }));
}

export function pidsOf({ env }, kind) {
  return processesIn(env.LASTWORD_STATE_DIR).flatMap((found) => (found.kind === kind ? found.pid : []));
}

/** A configuration whose worker notes each of its runs, with its `FLAVOUR`, and waits until it is let go. */
export function slowWorker() {
  const dir = scratch();
  const script = `
    [ $LASTWORD_ROLE = worker ] || exec echo '{"verdict":"approved","summary":"Yes."}'
    echo "$LASTWORD_TASK $FLAVOUR" >> '${dir}/runs'
    until [ $LASTWORD_TASK = quick ] || [ -e '${dir}/go' ]; do sleep 0.05; done
    echo done > work.txt`;
  const runs = () =>
    existsSync(join(dir, 'runs')) ? readFileSync(join(dir, 'runs'), 'utf8').split(/ ?\n/).slice(0, -1) : [];
  return {
    config: JSON.stringify({
      agents: { slow: { command: ['sh', '-c', script], sandbox: { write: [dir] } } },
      policy: { worker: 'slow' },
    }),
    runs,
    began: () => expect.poll(runs).not.toEqual([]),
    letGo: () => writeFileSync(join(dir, 'go'), ''),
  };
}
