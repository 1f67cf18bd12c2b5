import { expect, test } from 'vitest';
import { compareWithClones } from './oracle.ts';

const numRuns = Number(process.env.ORACLE_TASKS ?? 12);
const seed = Number(process.env.ORACLE_SEED ?? 1);

test('whenever the checks are reported as passed or failed, a plain clone agrees', {
  timeout: numRuns * 20_000,
}, async () => {
  const counts = await compareWithClones({ seed, numRuns });
  if (process.env.ORACLE_TASKS) console.log(counts);
  expect(Math.min(counts.passed, counts.failed)).toBeGreaterThan(numRuns / 2);
});
