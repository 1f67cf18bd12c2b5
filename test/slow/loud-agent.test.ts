import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { APPROVE, logFiles, sh, spawnWorker } from '../failures/support.ts';
import { world } from '../support/world.ts';

const MB = 1024 * 1024;

test.runIf(process.platform === 'linux').each([
  ['in lines', `yes ${'x'.repeat(79)}`],
  ['in one line', `tr '\\0' x < /dev/zero`],
])(
  'an agent that prints 500 MB and more %s leaves the worker’s memory flat',
  { timeout: 400_000 },
  async (how, source) => {
    const printing = (megabytes) => sh(`${source} | head -c ${megabytes * MB}; echo; ${APPROVE}`);
    const agents = { coder: sh('touch a'), critic: printing(0), loud: printing(500), louder: printing(2000) };
    const given = await world({ config: { agents }, worker: false });
    const { worker } = spawnWorker(given);
    const peakAfter = async (reviewer) => {
      const task = await given.start({ policy: { stages: [{ name: 'review', reviewers: [reviewer] }] } });
      expect((await task.result()).status).toBe('approved');
      const [log] = logFiles(given.stateDir, task, `${reviewer}.log`);
      expect(log.length).toBeLessThan(20 * MB);
      expect(log.slice(-100)).toContain('approved');
      return Math.round(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${worker.pid}/status`, 'utf8'))[1] / 1024);
    };
    const [quiet, loud, louder] = [await peakAfter('critic'), await peakAfter('loud'), await peakAfter('louder')];
    console.log(`Peak resident MB, ${how}: ${quiet} when quiet, ${loud} after 500 MB, ${louder} after 2,000 MB more`);
    expect(louder - quiet).toBeLessThan(250);
  },
);
