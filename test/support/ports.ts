import { randomInt } from 'node:crypto';
import getPort from 'get-port';

/** Each of the test files that run at once has a thousand of its own, below those that the system hands out. */
const FIRST = 20_000 + 1000 * (Number(process.env.VITEST_POOL_ID ?? 0) % 12);

/** A port that stays free until its server has started, or while that is down. Any program may be given one from port 0. */
export function freePort() {
  return getPort({ host: '127.0.0.1', port: Array.from({ length: 20 }, () => randomInt(FIRST, FIRST + 1000)) });
}
