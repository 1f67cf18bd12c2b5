import type { ForgeWait, Stuck } from '../../contract/index.js';
import { RemoteError } from '../../host/git/errors.js';
import type { Job } from '../../project/settings.js';
import { oneLine } from '../../text/index.js';
import { orStuck } from '../job.js';
import { UnavailableError } from './api.js';

/** One try at the forge. An outage is a result for the rules to wait out, and anything else is for a person to mend. */
export function atForge<T>(job: Job, work: () => Promise<T>): Promise<T | ForgeWait | Stuck> {
  return orStuck(job, () =>
    work().catch((error: unknown) => {
      if (!isOutage(error)) throw error;
      const waitMs = error instanceof UnavailableError ? Math.ceil(error.waitMs) : 0;
      return { kind: 'unavailable', why: oneLine(job.redact(error.message), 300), waitMs } as const;
    }),
  );
}

function isOutage(error: unknown): error is Error {
  return error instanceof UnavailableError || (error instanceof RemoteError && !error.isRefusedLogin);
}
