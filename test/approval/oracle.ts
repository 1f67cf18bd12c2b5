import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { makeRepository, writeFiles } from '../support/repository.ts';
import { eventsOf, world } from '../support/world.ts';
import { passesOnClone } from './support.ts';

// Random workers on random repositories. Whenever the checks are reported as passed or failed, a plain clone must agree.

const FILES = {
  '.gitignore': 'deps/\nout/\nlib/\n*.log\n',
  manifest: 'dates\n',
  'src/a.txt': 'a\n',
  'src/b.txt': 'b\n',
  schema: 'date\n',
  generated: 'date\n',
  'tool.sh': '#!/bin/sh\n',
  // Each line is something that the project needs to be true.
  needs: 'test -e deps/dates\ntest -e out/a.txt\n',
};

const RECIPE = {
  setup: 'cp schema generated && mkdir -p deps && cd deps && xargs touch <../manifest',
  checks: ['mkdir -p out && cp src/*.txt out', 'sh -e needs'],
};

const CR = `"$(printf '\\r')"`;

/** What a worker may do, and what the project may then need because of it. */
const EDITS = [
  ['mkdir -p src/lib; echo x >src/lib/dates', 'test -e src/lib/dates'],
  ['echo x >run.log', 'test -e run.log'],
  ['echo x >forced.log; git add -f forced.log', 'test -e forced.log'],
  ['echo x >personal', 'test -e personal'],
  ['chmod +x tool.sh', './tool.sh'],
  ['chmod 600 src/a.txt', 'test "$(find src/a.txt -perm 600)"'],
  ['ln -sfn a.txt src/link.txt', 'test -L src/link.txt'],
  ['ln -sfn "$PWD/tool.sh" absolute', 'test -e absolute'],
  ['ln -sfn ../out/a.txt src/built', 'test -e src/built'],
  ['mkdir -p out; cp src/b.txt out; mv src/b.txt src/c.txt', 'test -e out/b.txt'],
  ['mv src/b.txt src/B.txt', 'test -e src/B.txt'],
  ['echo zones >>manifest', 'test -e deps/zones'],
  ['mkdir -p deps; touch deps/undeclared', 'test -e deps/undeclared'],
  ['echo dates2 >manifest', 'test -e deps/dates2'],
  ['mkdir -p out; echo x >out/extra.txt', 'test -e out/extra.txt'],
  ['mkdir -p empty', 'test -d empty'],
  ["printf 'a\\r\\n' >src/a.txt", `grep -q ${CR} src/a.txt`],
  ["printf 'd\\n' >src/d.txt", `if grep -q ${CR} src/d.txt; then false; fi`],
  ["echo '*.txt text eol=crlf' >.gitattributes", `grep -q ${CR} src/a.txt`],
  ['rm -f .gitattributes', `if grep -q ${CR} src/a.txt; then false; fi`],
  ["echo '$Id$' >src/id.txt", "grep -q 'Id: ' src/id.txt"],
  ['echo z >src/a.txt', 'grep -q z src/a.txt'],
  ["printf 'deps/\\nout/\\n' >.gitignore", 'true'],
  ['echo manifest >>.gitignore; git rm -q --cached manifest', 'true'],
  ['echo x >hidden; echo hidden >>.git/info/exclude', 'test -e hidden'],
  ['git init -q src; git init -q app; echo x >app/x', 'test -e src/.git -o ! -e app/x'],
  ['echo day >schema', 'grep -q date generated'],
  ['echo true >needs', 'true'],
  ['git checkout -q main -- needs manifest', 'true'],
  ['git checkout -q main -- .', 'true'],
];

const SETTINGS = [
  ...[
    ['core.fileMode', 'false'],
    ['core.symlinks', 'false'],
    ['core.ignoreCase', 'true'],
    ['core.autocrlf', 'true'],
    ['core.autocrlf', 'input'],
    ['core.eol', 'crlf'],
    ['core.trustctime', 'false'],
    ['core.checkStat', 'minimal'],
    ['core.untrackedCache', 'true'],
    ['status.showUntrackedFiles', 'no'],
    ['feature.manyFiles', 'true'],
  ].map((setting) => ({ setting })),
  { local: { '.git/info/exclude': 'personal\nsrc/d.txt\n' } },
  { local: { '.git/info/attributes': '*.txt text eol=crlf ident\n' } },
  { local: { '.git/mine': 'personal\n' }, setting: ['core.excludesFile', '.git/mine'] },
  { local: { '.git/theirs': '* text eol=crlf\n' }, setting: ['core.attributesFile', '.git/theirs'] },
];

const ATTRIBUTES = ['', '* text=auto\n', '*.txt text eol=lf\n', '*.txt text eol=crlf\n', '*.txt ident\n', '* -text\n'];

const cases = fc.record({
  attributes: fc.constantFrom(...ATTRIBUTES),
  settings: fc.subarray(SETTINGS, { maxLength: 4 }),
  rounds: fc.array(fc.array(fc.tuple(fc.constantFrom(...EDITS), fc.boolean()), { minLength: 1, maxLength: 3 }), {
    minLength: 3,
    maxLength: 4,
  }),
});

async function runCase({ attributes, settings, rounds }) {
  const repo = makeRepository({ ...FILES, ...(attributes && { '.gitattributes': attributes }) });
  for (const { setting, local = {} } of settings) {
    writeFiles(repo.dir, local);
    if (setting)
      repo.git('config', setting[0], setting[1].startsWith('.git/') ? join(repo.dir, setting[1]) : setting[1]);
  }
  const coder = ({ cwd, round }) => {
    const lines = rounds[round].flatMap(([[edit, need], needed]) => [
      edit,
      needed ? `cat >>needs <<'END'\n${need}\nEND` : [],
    ]);
    // An edit may fail on what an earlier one left. The worker goes on, as a careless one would.
    execFileSync('sh', ['-c', [...lines.flat(), `echo ${round} >round`].join('\n')], { cwd, stdio: 'ignore' });
    return { summary: 'Done.' };
  };
  const critic = () => ({ verdict: 'needs_work', summary: '', findings: [{ severity: 'blocker', message: 'More.' }] });
  const policy = { strategy: 'standard', maxFixRounds: rounds.length - 1 };
  const { start, stopWorker } = await world({ repo, config: { ...RECIPE, policy }, agents: { coder, critic } });
  const task = await start({ responsibleUserId: undefined });
  const { outcome } = await task.result();
  const reports = await eventsOf(task, 'checks');
  await stopWorker();
  if (reports.length !== rounds.length) throw new Error(`Not every round was checked: ${outcome}`);
  return reports.map(({ commit, passed }) => ({ passed, onClone: passesOnClone(repo, commit, RECIPE) }));
}

/** Throws at the first disagreement. Returns how many reports of each kind were compared. */
export async function compareWithClones({ seed, numRuns }) {
  const counts = { passed: 0, failed: 0 };
  const agrees = fc.property(cases, async (each) => {
    const reports = await runCase(each);
    for (const { passed } of reports) counts[passed ? 'passed' : 'failed']++;
    return reports.every(({ passed, onClone }) => passed === onClone);
  });
  await fc.assert(agrees, { seed, numRuns, endOnFailure: true });
  return counts;
}
