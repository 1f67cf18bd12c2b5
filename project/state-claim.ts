import { existsSync } from 'node:fs';
import { appendFile, link, rm } from 'node:fs/promises';
import { writeAtomically } from '../host/files.js';
import { worktreeAround } from '../host/git/layout.js';
import type { RepositoryLocation } from '../host/git/repository.js';
import { readJsonFile } from '../host/json.js';
import type { Project } from './project.js';
import { makeStateDir } from './state-directory.js';
import { lookUpState } from './state-lookup.js';
import { homeOf, idFile, idLink, idsIn, type Owner, ownerFile } from './state-owner.js';

/** Makes the project's state directory, and notes on both sides that they belong together. */
export async function claimStateDir({ configPath }: Project, repo: RepositoryLocation): Promise<void> {
  const home = homeOf(configPath);
  const { anchor, config } = home;
  const { id, own, others } = lookUpState(home);
  const isLocal = repo.kind === 'path' && existsSync(repo.location);
  const holdsCommits = isLocal && worktreeAround(repo.location)?.commonDir === anchor;
  // Where it cannot be written, the git folder's own id still follows a rename.
  if (home.worktree && !idsIn(anchor).includes(id)) await appendFile(idFile(anchor), `${id}\n`).catch(() => {});

  for (const { path, worktree } of [own, ...others]) {
    makeStateDir(path);
    const owner: Owner = { id, config, anchor, worktree, path: holdsCommits ? undefined : configPath };
    await writeAtomically(ownerFile(path), JSON.stringify(owner));
    await rm(idLink(path), { force: true });
    // No link reaches another disk, and there the repository's last path has to do.
    await link(idFile(anchor), idLink(path)).catch(() => {});
  }
}

/** Says where the repository is now, so that a copy of it is not taken for the one that moved. */
export async function noteMove(stateDir: string, configPath: string): Promise<void> {
  const owner = readJsonFile<Owner>(ownerFile(stateDir));
  if (!owner) return;
  const moved: Owner = { ...owner, anchor: homeOf(configPath).anchor, path: owner.path && configPath };
  await writeAtomically(ownerFile(stateDir), JSON.stringify(moved));
}
