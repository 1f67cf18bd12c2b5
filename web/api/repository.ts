import { LocalView } from '../../activities/look-locally.js';
import type { TaskState } from '../../client/index.js';
import type { Site } from '../site.js';
import type { View } from './shapes.js';

const FETCH_EVERY_MS = 30_000;

export type Seen = Pick<View, 'state' | 'reachedBase'>;

/** What git says of a task that stands still. Its state is as of its last step, and people may have committed or merged since. */
export class Repository {
  private fetchedAtMs = 0;

  constructor(private readonly site: Site) {}

  async look(state: TaskState): Promise<Seen> {
    const isApproved = state.status === 'approved' && state.change.files > 0;
    if (!isApproved && !state.hold) return { state, reachedBase: null };
    const project = this.site.options.project();
    // Nobody waits for the remote. A later look has what it sent.
    if (Date.now() - this.fetchedAtMs > FETCH_EVERY_MS) {
      this.fetchedAtMs = Date.now();
      void LocalView.open(project, { fetch: true });
    }
    const view = await LocalView.open(project);
    const reachedBase = isApproved && view ? await view.hasReachedBase(state) : null;
    return { state: view && !reachedBase ? await view.refresh(state) : state, reachedBase };
  }
}
