import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { changesFiles, inTurn } from '../support/agents.ts';
import { changesOf, runs } from '../support/branches.ts';
import { held, world } from '../support/world.ts';

// After checks that fail on the base too, a person's decision merges the base in. That must cost nothing else.

const LEAD = { by: 'lead', hold: 1 };

async function heldOnBrokenBase(agents, policy) {
  const made = await world({
    files: { broken: '', '.gitignore': '*.log\n' },
    config: { checks: ['test ! -e broken'], agents: { coder: { attempts: 1 } } },
    agents,
  });
  const task = await made.start({ policy });
  const { hold } = await held(task);
  made.repo.commit({ other: 'work\n' });
  return { ...made, task, hold };
}

test('a run that could not be committed is not paid for again', async () => {
  const coder = inTurn(changesFiles, runs('rm broken; mkdir git~1; touch git~1/b'));
  const { task, hold, trace } = await heldOnBrokenBase({ coder });
  rmSync(join(/wait in (\S+):/.exec(hold.detail)[1], 'git~1'), { recursive: true });
  await task.resume(LEAD);
  expect([(await task.result()).status, trace()]).toEqual(['approved', 'i0 s1 R']);
});

test('the worker still gets the files that its commit lacked', async () => {
  const coder = inTurn(runs('touch work notes.log'), runs('rm broken; cp .git/lastword/kept/notes.log notes'));
  const { task, repo } = await heldOnBrokenBase({ coder }, { maxReviewRounds: 1 });
  await task.requestChanges({ ...LEAD, comment: 'Go on' });
  expect(changesOf(repo, await task.result())).toEqual(['D broken', 'A notes', 'A work']);
});

test('the architect can still start over', async () => {
  const coder = inTurn(runs('touch discarded'), () => Promise.reject(new Error('Down')), runs('rm broken'));
  const designer = () => ({ spec: 'Anew', rootCause: 'Wrong way', startOver: true });
  const { task, repo } = await heldOnBrokenBase({ coder, designer }, { maxFixRounds: 0, architect: 'designer' });
  await task.resume(LEAD);
  expect(changesOf(repo, await task.result())).toEqual(['D broken']);
});
