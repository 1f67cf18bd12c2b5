import colors from 'picocolors';
import { diagnose } from '../../project/doctor.js';
import { indent, printable } from '../../text/index.js';
import type { Action } from '../options.js';
import { print } from '../output.js';

const MARKS = { ok: colors.green('ok  '), warning: colors.yellow('warn'), error: colors.red('FAIL') };

export const doctor: Action = async ({ config }) => {
  const diagnoses = await diagnose(config);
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
