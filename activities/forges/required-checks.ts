import picomatch from 'picomatch';
import type { Job } from '../../project/settings.js';
import { listed } from '../../text/index.js';
import { UnavailableError } from './api.js';
import { type Forge, STATUS_NAME } from './forge.js';
import { forgeSettings } from './open.js';
import type { Check, PullRequest } from './types.js';

/** In Gitea's globs these are letters like any other. To picomatch they are folders, groups and the like. */
const asLetters = (text: string): string =>
  text.replace(/[/.()|+@"$]|(?<!\[)!/g, (sign) => String.fromCharCode(0xe000 + sign.charCodeAt(0)));

export function isNamedBy(glob: string, name: string): boolean {
  return name === glob || (!!glob && picomatch.isMatch(asLetters(name), asLetters(glob)));
}

/** Those that branch protection asks for, and that have not reported. */
export function missingChecks(required: string[], checks: Check[]): string[] {
  const reported = [STATUS_NAME, ...checks.map(({ name }) => name)];
  return required.filter((glob) => !reported.some((name) => isNamedBy(glob, name)));
}

/** Throws a wait while branch protection may yet be satisfied by CI alone. */
export async function awaitRequiredChecks(job: Job, forge: Forge, pull: PullRequest, waitedMs: number): Promise<void> {
  const { pollMs, ciGraceMs, ciTimeoutMs } = forgeSettings(job.settings);
  const required = await forge.requiredChecks(pull.baseBranch);
  const checks = required.length > 0 ? await forge.checks(pull.head) : [];
  const running = checks.filter(
    ({ name, state }) => state === 'pending' && required.some((glob) => isNamedBy(glob, name)),
  );
  const awaited = [
    ...(waitedMs < ciTimeoutMs ? running.map(({ name }) => name) : []),
    ...(waitedMs < ciGraceMs ? missingChecks(required, checks) : []),
  ];
  if (awaited.length > 0) throw new UnavailableError(`it requires the checks ${listed(awaited).join(', ')}`, pollMs);
}
