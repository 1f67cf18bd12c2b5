import colors from 'picocolors';
import { examineForge } from '../../activities/forges/examine.js';
import { diagnose } from '../../project/doctor.js';
import { indent, printable } from '../../text/index.js';
import type { Action } from '../options.js';
import { print } from '../output.js';
import { whoAmI } from '../user.js';

const MARKS = { ok: colors.green('ok  '), warning: colors.yellow('warn'), error: colors.red('FAIL') };

export const doctor: Action = async (options) => {
  const diagnoses = await diagnose(options.config, async (settings) => examineForge(settings, await whoAmI(options)));
  const ok = diagnoses.every(({ status }) => status !== 'error');
  if (!ok) process.exitCode = 1;
  print({ ok, checks: diagnoses }, () =>
    diagnoses
      .map(
        ({ status, subject, found, mend }) =>
          `${MARKS[status]}  ${subject}: ${printable(found)}${mend ? `\n${indent(mend, '      ')}` : ''}`,
      )
      .join('\n'),
  );
};
