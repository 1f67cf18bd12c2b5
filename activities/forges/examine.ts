import { approversOf, resolvePolicy } from '../../contract/index.js';
import { NEVER } from '../../host/abort.js';
import type { Observation } from '../../project/doctor.js';
import { loginOf } from '../../project/forge/settings.js';
import type { Settings } from '../../project/settings.js';
import { ForgeError, ifStatus } from './api.js';
import { sameName } from './forge.js';
import { forgeSettings, openForge } from './open.js';

/** For `doctor`: whether the token can do its job, and whether people can decide by review. `user` is who asks. */
export async function examineForge(settings: Settings, user: string): Promise<Observation> {
  const own = forgeSettings(settings);
  const forge = await openForge({ settings, signal: NEVER });
  const { type, url, repo } = forge.location;
  const me = await forge.me();
  const repository = await forge.repository().catch(ifStatus(404));
  if (!repository) throw new Error(`${url} has no repository ${repo} that the token of ${me} can see`);
  if (!repository.canWrite) throw new Error(`the token of ${me} may not write to ${repo}`);
  await forge.changedPullRequests(Date.now());
  await forge.changedIssues(own.label ?? '', Date.now());
  const lacking = await forge.lackingRights();
  if (lacking.length > 0) throw new Error(`the token of ${me} lacks the right to write ${lacking.join(' and ')}`);

  const found = `${repo} on ${url} (${type}), as ${me}`;
  const { stages } = resolvePolicy(settings.policy);
  const mayReadChecks = await forge.checks(encodeURIComponent(repository.defaultBranch)).then(
    () => true,
    // An empty repository has no such branch, which says nothing of the token.
    (error: unknown) => !(error instanceof ForgeError && error.status === 403),
  );
  const noChecks = `the token of ${me} may not read the checks of ${repo}`;
  const useClassic = 'On GitHub, a private repository needs a classic token with the scope repo.';
  if (!mayReadChecks && stages.some(({ ci }) => ci)) throw new Error(`${noChecks}. ${useClassic}`);
  if (!mayReadChecks)
    return {
      status: 'warning',
      found: `${noChecks}, as a CI stage and a landing with required checks must`,
      mend: useClassic,
    };

  const deciders = [...new Set([...approversOf({ stages }), ...Object.keys(own.people)])];
  const self = [user, ...deciders].find((id) => sameName(loginOf(own, id), me));
  if (self) {
    return {
      status: 'warning',
      found: `${found}. That is ${self}, who cannot review pull requests opened with their own token`,
      mend: "Decide with lastword approve or on the task's page, or use the token of an account of lastword's own.",
    };
  }
  const unable: string[] = [];
  for (const id of deciders) if (!(await forge.mayWrite(loginOf(own, id)))) unable.push(id);
  if (unable.length === 0) return `${found}, who cannot also review its pull requests`;
  return {
    status: 'warning',
    found: `${found}. No review will count as that of ${unable.join(' or ')}`,
    mend: 'Give each their login under forge.people, and the right to write to the repository.',
  };
}
