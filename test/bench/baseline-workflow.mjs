import { proxyActivities } from '@temporalio/workflow';

const { nothing } = proxyActivities({ startToCloseTimeout: '1m' });

export async function baseline(rounds) {
  for (let round = 0; round < rounds; round++) {
    await nothing();
    await nothing();
  }
}
