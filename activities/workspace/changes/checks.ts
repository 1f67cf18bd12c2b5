import { basename } from 'node:path';
import type { CheckInputs } from './check-inputs.js';
import type { Change } from './list.js';
import { isTest } from './tests.js';
import { describeManifestEdit, isManifest, isToolSettings } from './tool-settings.js';

/** `setup` names these, and a new dependency is no edit of the checks. */
const DEPENDENCY_LIST = /^(requirements|constraints).*\.(txt|in)$|[.-]lock(\.\w+)?$|^(go\.(mod|sum)|Gemfile|Pipfile)$/;

/** What a change does to that which set-up, `format` and the checks run or read. */
export async function describeCheckChange(
  { path, before, after }: Change,
  texts: Map<string, string>,
  inputs: CheckInputs,
): Promise<string[]> {
  if (isManifest(path) && (!before || before.path === path)) {
    const [old, now] = [before, after].map((version) => (version ? texts.get(version.id) : ''));
    if (old === undefined || now === undefined) return [`${path}: changed`];
    // CI runs `test`, even if no check does.
    const isRun = (script: string): boolean => script === 'test' || inputs.runs(script);
    return (await describeManifestEdit(path, [old, now], isRun)).map((edit) => `${path}: ${edit}`);
  }
  const matters = (name: string): boolean => isToolSettings(name) || isManifest(name) || isNamed(name, inputs);
  if (!matters(path) && !(before && matters(before.path))) return [];
  if (!before || !after) return [`${path}: ${after ? 'added' : 'deleted'}`];
  return [before.path === path ? `${path}: changed` : `${before.path}: renamed to ${path}`];
}

/** A line may name a test, which is free to grow. A shell script among the tests is what runs them. */
function isNamed(path: string, { paths }: CheckInputs): boolean {
  const name = basename(path);
  const isHarness = /\.(sh|bash)$|^[^.]+$|^(run|setup|helper)/.test(name);
  return paths.has(path) && !DEPENDENCY_LIST.test(name) && (!isTest(path) || isHarness);
}
