import picomatch from 'picomatch';
import { STATUS_NAME } from './forge.js';
import type { Check } from './types.js';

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
