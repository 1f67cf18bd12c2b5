import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readTextFile } from '../../dist/host/text-file.js';
import { readConfig } from '../../dist/project/config/read.js';
import { CONFIG_KEYS } from '../../dist/project/config/schema.js';
import { watchSettings } from '../../dist/project/config/source.js';
import { projectAt } from '../../dist/project/project.js';
import { scratch } from '../support/repository.ts';

function saved(content) {
  const path = join(scratch(), 'lastword.yaml');
  writeFileSync(path, content);
  return path;
}

const PLAIN = 'checks:\n  - echo café\nconcurrency: 3\npolicy:\n  strategy: handoff\n  respec: false\n';

test.for([
  ['a byte order mark and CRLF', `\ufeff${PLAIN.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${PLAIN}`, 'utf16le')],
  ['non-breaking spaces', PLAIN.replace(/ (?!café)/g, '\u00a0')],
  ['a Markdown fence', `\`\`\`yaml\n${PLAIN}\`\`\`\n`],
  ['a quoted number, and "no"', PLAIN.replace('3', '"3"').replace('false', 'no')],
  ['other letter case', PLAIN.replace('policy', 'Policy').replace('handoff', 'HANDOFF')],
  ['keys left empty', `${PLAIN}setup:\nagents:\n  claude:\n`],
])('a configuration with %s means the same', ([, content]) => {
  expect(readConfig(saved(content))).toMatchObject({
    checks: [{ run: 'echo café' }],
    concurrency: 3,
    policy: { strategy: 'handoff', respec: false },
  });
});

test('words that look like numbers stay as written, and anchors work', () => {
  const { agents } = readConfig(
    saved('agents:\n  a: &a { command: [true, 007], env: { Model: 4.10 } }\n  b: { <<: *a, attempts: 1 }'),
  );
  expect(agents.b).toMatchObject({ command: ['true', '007'], env: { Model: '4.10' }, attempts: 1 });
});

test.for([
  ['chekcs: []', 'chekcs: unknown key'],
  ['checks: npm test', 'checks: must be a list'],
  ['setup: [npm ci, npm run build]', 'setup: must be one shell line. Join several with &&'],
  ['checks: [""]', 'checks[0].run: must not be empty'],
  ['checks: [{ run: x, timeout: 5 }]', 'checks[0].timeout: must be a duration with a unit'],
  ['checks:\n  - ! grep TODO x', 'a value that starts with "!" must be in quotes, at line 2'],
  ['protect:\n  - *.lock', 'a value that starts with "*" must be in quotes, at line 2'],
  ['protect: ["!docs"]', 'protect[0]: cannot be negated'],
  ['copy: [a/../../.env]', 'copy[0]: must be a path inside the repository'],
  ['concurrency: 0', 'concurrency: Too small'],
  ['setup: a\nSetup: b', 'setup: is given twice'],
  ['policy:\n\tworker: x', 'Tabs are not allowed as indentation at line 2'],
  ['policy:\n  budget:\n    usd: 1,5', 'policy.budget.usd: '],
  ['policy: { strategy: fast }', 'policy.strategy: '],
  ['policy: { worker: clod }', 'policy.worker: unknown agent "clod"'],
  ['policy: { stages: [{ name: a }] }', 'policy.stages[0]: needs either reviewers or approvers'],
  ['agents: { a: { model: x } }', 'agents.a: needs "use"'],
  ['agents: { a: { command: node x.js } }', 'agents.a.command: must be a list of words'],
  ['agents: { claude: { fallback: nobody } }', 'agents.claude.fallback: unknown agent'],
  ['notify: [{ slack: nowhere }]', 'notify[0].slack: must be an http or https URL'],
  [`notify: [{ slack: "\${NEVER_SET}" }]`, 'notify[0].slack: the variable NEVER_SET is not set'],
  ['just words', 'must be a mapping'],
])('%j is refused: %s', ([content, message]) => {
  const path = saved(content);
  expect(() => watchSettings(projectAt(path))).toThrow(`${path}: ${message}`);
});

test('an edit is followed, and the last good settings stand while the file is broken or half saved', () => {
  const path = saved('checks: [a]');
  const source = watchSettings(projectAt(path));
  const after = (content) => {
    writeFileSync(path, content);
    return [source().settings.checks[0]?.run, source().error !== undefined];
  };
  expect(['checks: [bb]', '', 'checks: [', 'checks: [c]'].map(after)).toEqual([
    ['bb', false],
    ['bb', true],
    ['bb', true],
    ['c', false],
  ]);
});

test('a request or spec file is read as it was saved, or refused with the cause', () => {
  const text = 'Café\r\n\r\n- 日本語\r\n';
  for (const content of [`\ufeff${text}`, Buffer.from(`\ufeff${text}`, 'utf16le').swap16()])
    expect(readTextFile(saved(content))).toBe('Café\n\n- 日本語\n');
  expect(() => readTextFile(saved(Buffer.from('Café au lait', 'latin1')))).toThrow('save it as UTF-8');
  expect(() => readTextFile(scratch())).toThrow('is a folder');
});

test('the manual has every key', () => {
  const read = (page) => readFileSync(new URL(`../../docs/${page}.md`, import.meta.url), 'utf8');
  const manual = ['configuration', 'pull-requests', 'web'].map(read).join();
  expect(CONFIG_KEYS.filter((key) => !manual.includes(`\`${key}\``))).toEqual([]);
});
