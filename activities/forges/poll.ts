import type { Client } from '@temporalio/client';
import type { Lastword } from '../../client/lastword.js';
import type { TaskVersion } from '../../contract/index.js';
import type { Job } from '../../project/settings.js';
import type { Forge } from './forge.js';

export interface Poll {
  job: Job;
  forge: Forge;
  lastword: Lastword;
  client: Client;
  taskQueue: string;
}

/** When to look at it next, if it does not change: never, in the next poll, or once that task has moved on. */
export type Heeded = 'done' | 'again' | TaskVersion;
