import { oneLine } from '../../text/index.js';
import { describeAge } from '../describe.js';
import type { Action } from '../options.js';
import { print } from '../output.js';
import { collect, type PagingOptions } from '../paging.js';
import { withLastword } from '../session.js';
import { table } from '../table.js';
import { whoAmI } from '../user.js';

export const inbox: Action<PagingOptions> = (options) =>
  withLastword(options, async (lastword) => {
    const me = await whoAmI(options);
    const tasks = await collect(options, (paging) => lastword.inbox(me, paging));
    const rows = tasks.flatMap(({ id, title, hold }) =>
      hold
        ? [[id, hold.number, describeAge(hold.since), hold.reason, oneLine(title, 40), oneLine(hold.detail, 70)]]
        : [],
    );
    print(tasks, () =>
      rows.length > 0
        ? table([['TASK', 'HOLD', 'WAITING', 'REASON', 'REQUEST', 'WHY'], ...rows])
        : `Nothing waits for ${oneLine(me)}.`,
    );
  });
