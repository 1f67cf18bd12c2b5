import { LocalView, lookAt, type Seen } from '../../activities/look-locally.js';
import type { TaskState } from '../../client/index.js';
import type { Site } from '../site.js';

const FETCH_EVERY_MS = 30_000;

/** What git says of a task that stands still. Its state is as of its last step, and people may have committed or merged since. */
export class Repository {
  private fetchedAtMs = 0;

  constructor(private readonly site: Site) {}

  look(state: TaskState): Promise<Seen> {
    return lookAt(state, () => {
      const { settings } = this.site;
      // Nobody waits for the remote. A later look has what it sent.
      if (Date.now() - this.fetchedAtMs > FETCH_EVERY_MS) {
        this.fetchedAtMs = Date.now();
        void LocalView.open(settings, { fetch: true });
      }
      return LocalView.open(settings);
    });
  }
}
