import type { Configured } from '../contract/index.js';
import { keepRecipe, recordedRecipe } from '../project/recipes.js';
import type { Job } from '../project/settings.js';

export async function readConfiguration(job: Job): Promise<Configured> {
  // On a full disk, the copy in Temporal is the one that remains.
  await keepRecipe(job.settings).catch(() => {});
  const notifyOn = [...new Set(job.settings.notify.flatMap((target) => target.on))];
  return { kind: 'configured', recipe: recordedRecipe(job), notifyOn };
}
