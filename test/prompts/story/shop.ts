// A small project, and the files that a scripted worker leaves in it, round by round.

const RUNNER = `import * as tests from './orders.js';

for (const [name, test] of Object.entries(tests)) {
  const [got, wanted] = test().map(String);
  console.log(got === wanted ? \`ok \${name}\` : \`FAILED \${name}: got \${got}, wanted \${wanted}\`);
  if (got !== wanted) process.exitCode = 1;
}
`;

const tests = (...more) => `import { listOrders } from '../src/orders.js';

const order = (id, placedAt, status = 'paid') => ({ id, placedAt, status });
const ids = (orders) => orders.map(({ id }) => id);

export function newestFirst() {
  const orders = [order(1, '2026-01-10T12:00:00Z'), order(2, '2026-01-11T12:00:00Z')];
  return [ids(listOrders(orders)), [2, 1]];
}
${more.join('')}`;

const testOfDay = (name, day, ...times) => `
export function ${name}() {
  const orders = [order(1, '${times[0]}'), order(2, '${times[1]}')];
  return [ids(listOrders(orders, { from: '${day}', to: '${day}' })), [2]];
}
`;

const ONE_DAY = testOfDay('oneDay', '2026-01-11', '2026-01-10T12:00:00Z', '2026-01-11T12:00:00Z');
const WINTER = testOfDay('midnightInWinter', '2026-01-11', '2026-01-10T22:30:00Z', '2026-01-10T23:30:00Z');
const SUMMER = testOfDay('midnightInSummer', '2026-07-11', '2026-07-10T21:30:00Z', '2026-07-10T22:30:00Z');
const SPRING = testOfDay('afterTheClocksChange', '2026-03-30', '2026-03-29T21:30:00Z', '2026-03-29T22:30:00Z');
const BACKWARDS = `
export function backwardsRange() {
  try {
    return [listOrders([], { from: '2026-02-01', to: '2026-01-01' }), 'RangeError'];
  } catch (error) {
    return [error.name, 'RangeError'];
  }
}
`;

const SORT = '.toSorted((a, b) => b.placedAt.localeCompare(a.placedAt))';

export const FIRST_COMMIT = {
  'AGENTS.md': '# Shop\n\nNo dependencies. Every behaviour has a test in `test/orders.js`.\n\n@docs/time.md\n',
  'CLAUDE.md': '@AGENTS.md\n',
  'docs/time.md': 'Times are stored in UTC. A day is a day in Berlin, where the shop is.\n',
  'package.json': '{ "type": "module", "scripts": { "test": "node test/run.js" } }\n',
  'test/run.js': RUNNER,
};

export const ORDERS = {
  'src/orders.js': `/** The orders, newest first. */\nexport function listOrders(orders) {\n  return orders${SORT};\n}\n`,
  'test/orders.js': tests(),
};

export const INVOICES = {
  'src/invoices.js': `const DAY = new Intl.DateTimeFormat('sv-SE', { timeZone: 'Europe/Berlin' });

/** As YYYY-MM-DD. */
export const dayOf = (time) => DAY.format(new Date(time));

export const invoiceNumber = ({ id, placedAt }) => \`\${dayOf(placedAt)}-\${id}\`;
`,
};

/** What someone else puts on the base branch meanwhile. */
export const HIDE_CANCELLED = {
  'src/orders.js': `/** The orders that were not cancelled, newest first. */
export function listOrders(orders) {
  return orders
    .filter(({ status }) => status !== 'cancelled')
    ${SORT};
}
`,
};

export const REQUEST = `Filter orders by date

Accounting needs the orders of a period. Give \`listOrders\` a second argument \`{ from, to }\`: days as YYYY-MM-DD, both optional and both included. Callers that pass no second argument must not notice.`;

export const SPEC = 'Turn `from` and `to` into two timestamps once, and compare each `placedAt` with those.';

const byTimestamps = (offset, sort = SORT) => `const DAY_MS = 24 * 60 * 60 * 1000;

const startOf = (day) => Date.parse(\`\${day}T00:00:00${offset}\`);

/** The orders placed from the day \`from\` to the day \`to\`, newest first. */
export function listOrders(orders, { from, to } = {}) {
  const start = from ? startOf(from) : -Infinity;
  const end = to ? startOf(to) + DAY_MS : Infinity;
  return orders
    .filter(({ placedAt }) => Date.parse(placedAt) >= start && Date.parse(placedAt) < end)${sort && `\n    ${sort}`};
}
`;

const byDays = ({ guard = '', only = '', filter = '' } = {}) => `import { dayOf } from './invoices.js';

/** The orders${only} placed from the day \`from\` to the day \`to\`, newest first. */
export function listOrders(orders, { from, to } = {}) {${guard}
  return orders${filter}
    .filter(({ placedAt }) => (!from || dayOf(placedAt) >= from) && (!to || dayOf(placedAt) <= to))
    ${SORT};
}
`;

const BY_MONTH = "${day.slice(5, 7) >= '04' && day.slice(5, 7) <= '10' ? '+02:00' : '+01:00'}";
const guard = "\n  if (from && to && from > to) throw new RangeError('from is after to');";
const filter = "\n    .filter(({ status }) => status !== 'cancelled')";
const files = (source, ...more) => ({ 'src/orders.js': source, 'test/orders.js': tests(ONE_DAY, ...more) });

export const WORK = {
  unsorted: files(byTimestamps('Z', '')),
  inUtc: files(byTimestamps('Z')),
  winterTime: files(byTimestamps('+01:00'), WINTER),
  summerTime: files(byTimestamps('+02:00'), WINTER, SUMMER),
  byMonth: files(byTimestamps(BY_MONTH), WINTER, SUMMER),
  byDays: files(byDays(), WINTER, SUMMER, SPRING),
  guarded: files(byDays({ guard }), WINTER, SUMMER, SPRING, BACKWARDS),
  merged: files(byDays({ guard, filter, only: ' that were not cancelled,' }), WINTER, SUMMER, SPRING, BACKWARDS),
};
