import { stripVTControlCharacters } from 'node:util';
import colors from 'picocolors';
import { checkLocally, type LocalCheck } from '../../activities/check-locally.js';
import { hasUncommittedChanges, localJob } from '../../activities/local.js';
import { validate } from '../../client/errors.js';
import { revisionSchema } from '../../contract/index.js';
import { findProject } from '../../project/project.js';
import { makeStateDir } from '../../project/state-directory.js';
import { describeCheck, describeDuration, indent, printable, shortCommit, shorten } from '../../text/index.js';
import type { Action } from '../options.js';
import { notice, print, progressStream } from '../output.js';

const VERDICTS: Record<LocalCheck['status'], string> = {
  passed: colors.green('passed'),
  failed: colors.red('failed'),
  blocked: colors.red('could not run'),
  none: 'none are configured, so nothing has passed. Add your tests under "checks"',
};

export const check: Action = async ({ config }, ref?: string) => {
  const project = findProject(config);
  const given = ref === undefined ? undefined : validate(revisionSchema, ref, 'ref');
  // Ctrl-C ends what is running, and leaves no checkout behind.
  const interrupted = new AbortController();
  process.once('SIGINT', () => interrupted.abort(new Error('Interrupted')));
  const [job, dirty] = await Promise.all([localJob(project), !given && hasUncommittedChanges(project)]);
  if (dirty) notice('Your uncommitted changes are left out: the checks run on what is committed.');

  makeStateDir(project.stateDir);
  const write = (text: string): void => {
    progressStream().write(colors.dim(printable(stripVTControlCharacters(job.redact(text))).replace(/\n?$/, '\n')));
  };
  const found = await checkLocally({ ...job, signal: interrupted.signal }, given, { write });
  if (found.status !== 'passed') process.exitCode = 1;
  print(found, () =>
    [
      `\n${colors.bold(`Checks at ${shortCommit(found.commit)}:`)} ${VERDICTS[found.status]}`,
      ...found.results.map((result) => indent(`${describeCheck(result)} (${describeDuration(result.ms)})`)),
      // The output of a check that failed has just been printed.
      found.detail && found.results.every(({ passed }) => passed) && `\n${printable(shorten(found.detail, 4000))}`,
    ]
      .filter(Boolean)
      .join('\n'),
  );
};
