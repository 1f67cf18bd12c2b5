import type { Landing, LandingResult } from '../contract/index.js';
import type { Job } from '../project/settings.js';
import { atForge } from './forges/attempt.js';
import { landByGit } from './landing/by-git.js';
import { landOnForge } from './landing/on-forge.js';

/** Puts approved work on the base branch as one commit. Taking the step again lands nothing twice. */
export function land(job: Job, landing: Landing): Promise<LandingResult> {
  const { pullRequest } = landing;
  return pullRequest ? atForge(job, () => landOnForge(job, landing, pullRequest)) : landByGit(job, landing);
}
