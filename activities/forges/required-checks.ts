import picomatch from 'picomatch';
import { STATUS_NAME } from './forge.js';
import type { Check } from './types.js';

export function isNamedBy(glob: string, name: string): boolean {
  return name === glob || (!!glob && picomatch.isMatch(name, glob, { bash: true }));
}

/** Those that branch protection asks for, and that have not reported. */
export function missingChecks(required: string[], checks: Check[]): string[] {
  const reported = [STATUS_NAME, ...checks.map(({ name }) => name)];
  return required.filter((glob) => !reported.some((name) => isNamedBy(glob, name)));
}
